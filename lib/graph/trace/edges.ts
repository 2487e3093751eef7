import { at } from "../../model/collections.ts";
import { addHashes, hashText } from "../../model/hash.ts";
import { AMBIGUOUS, EdgeWriter, NAMES_PASS, NAMES_UNSURE, ROW_KINDS, type RowKind } from "../edge-rows.ts";
import { type Graph, type GraphTable, NONE, STAR, type TaskPlace } from "../graph.ts";
import { type Column, type Origin, UNKNOWN, type Usage } from "./relation.ts";
import type { Shapes, Strings } from "./shapes.ts";

/** Turns traced writes into rows, and says what each left in doubt. */
export class EdgeRecorder {
  readonly rows = new EdgeWriter();
  readonly starExceptions: Graph["starExceptions"] = {};
  readonly untraced = new Map<string, TaskPlace & { reason: string }>();
  /** The rows of each task that still has steps to come, since a MERGE or a script can give one edge twice. */
  private readonly seen = new Map<number, Set<string>>();
  private readonly tables: readonly GraphTable[];
  private readonly strings: Strings;
  private readonly shapes: Shapes;

  constructor(tables: readonly GraphTable[], strings: Strings, shapes: Shapes) {
    this.tables = tables;
    this.strings = strings;
    this.shapes = shapes;
  }

  note({ task, file, line }: TaskPlace, reason: string): void {
    const key = `${task} ${reason}`;
    if (!this.untraced.has(key)) this.untraced.set(key, { task, file, line, reason });
  }

  endTask(task: number): void {
    this.seen.delete(task);
  }

  /** Records a write to `target`, or a read with no write where that is NONE. */
  record(target: number, columns: readonly Column[], usages: Iterable<Usage>, write: TaskPlace): void {
    const seen = this.seen.get(write.task) ?? new Set<string>();
    this.seen.set(write.task, seen);
    const add = (
      kind: RowKind,
      source: Origin | number,
      name: string | undefined,
      place: TaskPlace,
      bits = 0,
    ): boolean => {
      const origin = typeof source === "number" ? undefined : source;
      const table = origin ? origin.table : (source as number);
      const sourceName = origin && table !== NONE ? this.strings.indexOf(origin.column) : NONE;
      const targetName = name === undefined || target === NONE ? NONE : this.strings.indexOf(name);
      const expression = origin?.via && name !== undefined ? this.strings.indexOf(origin.via.text) : NONE;
      const allBits = ROW_KINDS.indexOf(kind) | bits | (origin?.doubt ? AMBIGUOUS : 0);
      const key = `${table} ${sourceName} ${target} ${targetName} ${allBits} ${expression}`;
      if (seen.has(key)) return false;
      seen.add(key);
      this.rows.add([
        table,
        sourceName,
        target,
        targetName,
        allBits,
        expression,
        place.task,
        this.strings.indexOf(place.file),
        place.line,
      ]);
      if (sourceName !== NONE && !origin?.doubt) this.shapes.mention(table, sourceName);
      return true;
    };

    const sources = new Map<number, number>();
    let rowsPrint = 0;
    for (const { reads, indirect, print } of usages) {
      rowsPrint = addHashes(rowsPrint, print);
      for (const { table, file, line } of reads) {
        const here = file === write.file ? line : write.line;
        sources.set(table, Math.min(here, sources.get(table) ?? here));
      }
      for (const { origins, use, place } of indirect) {
        for (const origin of origins) {
          if (origin.doubt) this.note(place.task === write.task ? place : write, origin.doubt);
          if (origin.table >= 0) add(use, origin, undefined, place);
        }
      }
    }

    const stars = columns.filter((column) => column.star);
    for (const column of columns) {
      for (const origin of column.origins) {
        const { table, via } = origin;
        const place = via ?? write;
        this.noteGaps(origin, column, place.task === write.task ? place : write);
        if (table === UNKNOWN || (table === NONE && target === NONE)) continue;
        if (table !== NONE && !sources.has(table)) sources.set(table, write.line);
        const passes = column.star && !column.star.renamed && !column.star.pattern && origin.column === STAR && !via;
        const bits = passes ? NAMES_PASS | (stars.length > 1 ? NAMES_UNSURE : 0) : 0;
        if (
          !add(table === NONE ? "constant" : via ? "expression" : "copy", origin, column.name, place, bits) ||
          !column.star
        )
          continue;
        const exceptions = [
          ...new Set([...(column.star.except ?? []), ...columns.flatMap(({ name, star }) => (star ? [] : [name]))]),
        ];
        if (exceptions.length > 0) this.starExceptions[this.rows.count - 1] = exceptions;
      }
    }

    for (const [table, line] of sources) {
      add("table", table, undefined, { ...write, line });
      rowsPrint = addHashes(rowsPrint, hashText(at(this.tables, table).fullName));
    }
    if (target === NONE) return;
    if (sources.size === 0) add("table", NONE, undefined, write);
    this.shapes.fill(target, columns, rowsPrint);
  }

  private noteGaps({ table, column, via, doubt }: Origin, output: Column, place: TaskPlace): void {
    if (doubt) this.note(place, doubt);
    if (table >= 0 && column === STAR) {
      this.note(
        place,
        `${via ? "a whole row of" : "SELECT * over"} ${at(this.tables, table).name}, whose columns are not known`,
      );
    } else if (output.star && via) this.note(place, `the columns that ${via.text.slice(0, 80)} gives are not known`);
  }
}
