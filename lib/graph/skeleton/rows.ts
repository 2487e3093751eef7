/** Tables and tasks as rows of integers, with an id for each text. `SkeletonBuilder` reads them in the same order. */
import { type GraphTable, type GraphTask, NONE } from "../graph.ts";
import { IntList } from "./int-lists.ts";
import { TableFlag, WriteEffect } from "./skeleton.ts";
import type { Texts } from "./texts.ts";

interface SkeletonTable extends Pick<GraphTable, "name" | "fullName" | "type" | "external" | "sameLocationAs"> {
  /** In a skeleton of only some tasks: one that was left out fills it too. */
  filledElsewhere?: boolean;
}

type SkeletonTask = Omit<GraphTask, "entity" | "description" | "project">;

export const TABLE_CELLS = 4;

const EFFECTS: Record<GraphTask["writeModes"][number], number> = {
  declare: WriteEffect.none,
  alter: WriteEffect.none,
  create: WriteEffect.creates,
  insert: WriteEffect.changes,
  update: WriteEffect.changes,
  delete: WriteEffect.changes,
};

export class RowWriter extends IntList {
  private readonly texts: Texts;
  /** Neighbouring tasks often share these texts, so each remembers its last id. */
  private readonly group = this.repeating();
  private readonly pipeline = this.repeating();
  private readonly repository = this.repeating();
  private readonly file = this.repeating();
  private readonly owner = this.repeating();
  private readonly session = this.repeating();

  constructor(texts: Texts) {
    super();
    this.texts = texts;
  }

  pushText(text: string | undefined): void {
    this.push(this.idOf(text));
  }

  pushTable({ name, fullName, type, external, sameLocationAs, filledElsewhere }: SkeletonTable): void {
    const id = this.idOf(name);
    this.push(id);
    this.push(fullName === name ? id : this.idOf(fullName));
    this.push(
      (external ? TableFlag.external : 0) |
        (type === "VIEW" ? TableFlag.view : 0) |
        (filledElsewhere ? TableFlag.filledElsewhere : 0),
    );
    this.push(sameLocationAs ?? NONE);
  }

  pushTask(task: SkeletonTask): void {
    const { reads, writes, loose, unjoinedReads } = task;
    this.pushText(task.name);
    this.push(this.group(task.group));
    this.push(this.pipeline(task.pipeline));
    this.push(this.repository(task.repository));
    this.push(this.file(task.file));
    this.push(task.line);
    this.push(this.owner(task.owner || undefined));
    this.push(task.declaration ? 1 : 0);
    this.push(this.session(task.session));
    this.pushTexts(task.aliases);
    this.pushTexts(task.tags);
    this.pushTexts(task.after);
    this.pushPicked(reads, loose?.reads);
    this.pushPicked(writes, loose?.writes);
    this.push(unjoinedReads ? reads.filter((table) => !unjoinedReads.includes(table)).length : reads.length);
    for (let index = 0; index < reads.length; index++) {
      const table = reads[index] as number;
      if (unjoinedReads?.includes(table)) continue;
      this.push(table);
      this.pushText(task.spellings?.[index] ?? undefined);
    }
    this.push(writes.length);
    for (let index = 0; index < writes.length; index++) {
      this.push(writes[index] as number);
      this.push(EFFECTS[task.writeModes[index] as keyof typeof EFFECTS]);
    }
  }

  /** All that was written since the last call. Read it before writing more. */
  take(): RowReader {
    const reader = new RowReader(this.finish());
    this.length = 0;
    return reader;
  }

  private pushTexts(texts: readonly string[] | undefined): void {
    this.push(texts?.length ?? 0);
    if (texts) for (const text of texts) this.pushText(text);
  }

  private pushPicked(tables: readonly number[], positions: readonly number[] | undefined): void {
    this.push(positions?.length ?? 0);
    if (positions) for (const position of positions) this.push(tables[position] ?? NONE);
  }

  private idOf(text: string | undefined): number {
    return text === undefined ? NONE : this.texts.intern(text);
  }

  private repeating(): (text: string | undefined) => number {
    let last: string | undefined;
    let id = NONE;
    return (text) => {
      if (text !== last) id = this.idOf(text);
      last = text;
      return id;
    };
  }
}

export class RowReader {
  private readonly cells: Int32Array;
  private position = 0;

  constructor(cells: Int32Array) {
    this.cells = cells;
  }

  get isAtEnd(): boolean {
    return this.position >= this.cells.length;
  }

  next(): number {
    return this.cells[this.position++] as number;
  }

  skip(count: number): void {
    this.position += count;
  }
}
