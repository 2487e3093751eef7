import { derived } from "../../model/derived.ts";
import { NONE, type TaskGraph } from "../graph.ts";
import { IntList, IntListsBuilder } from "./int-lists.ts";
import { type RowReader, RowWriter } from "./rows.ts";
import type { Skeleton } from "./skeleton.ts";
import { Texts } from "./texts.ts";

/** Takes the rows of tables and tasks one at a time. A task may name a table that comes later. */
export class SkeletonBuilder {
  readonly texts: Texts;
  private readonly tables = {
    name: new IntList(),
    fullName: new IntList(),
    flags: new IntList(),
    sameLocationAs: new IntList(),
  };
  private readonly tasks = {
    name: new IntList(),
    group: new IntList(),
    pipeline: new IntList(),
    repository: new IntList(),
    project: new IntList(),
    file: new IntList(),
    line: new IntList(),
    owner: new IntList(),
    declaration: new IntList(),
    session: new IntList(),
    aliases: new IntListsBuilder(),
    tags: new IntListsBuilder(),
    after: new IntListsBuilder(),
    reads: new IntListsBuilder(),
    spellings: new IntList(),
    writes: new IntListsBuilder(),
    effects: new IntList(),
    looseReads: new IntListsBuilder(),
    looseWrites: new IntListsBuilder(),
  };

  /** `texts` are those of the rows. */
  constructor(texts: Texts) {
    this.texts = texts;
  }

  /** Returns its index. */
  addTable(row: RowReader): number {
    const { tables } = this;
    tables.name.push(row.next());
    tables.fullName.push(row.next());
    tables.flags.push(row.next());
    tables.sameLocationAs.push(row.next());
    return tables.name.length - 1;
  }

  changeFlags(table: number, set: number, cleared: number): void {
    this.tables.flags.set(table, (this.tables.flags.get(table) | set) & ~cleared);
  }

  /** Says that two tables are the same data. */
  pair(table: number, sameLocationAs: number): void {
    this.tables.sameLocationAs.set(table, sameLocationAs);
    this.tables.sameLocationAs.set(sameLocationAs, table);
  }

  /** Tasks come in discovery order, one project after another. `indexes` renumbers the task's tables. */
  addTask(row: RowReader, project: number, indexes?: readonly number[]): void {
    const { tasks } = this;
    tasks.project.push(project);
    tasks.name.push(row.next());
    tasks.group.push(row.next());
    tasks.pipeline.push(row.next());
    tasks.repository.push(row.next());
    tasks.file.push(row.next());
    tasks.line.push(row.next());
    tasks.owner.push(row.next());
    tasks.declaration.push(row.next());
    tasks.session.push(row.next());
    addList(row, tasks.aliases);
    addList(row, tasks.tags);
    addList(row, tasks.after);
    addList(row, tasks.looseReads, indexes);
    addList(row, tasks.looseWrites, indexes);
    addList(row, tasks.reads, indexes, tasks.spellings);
    addList(row, tasks.writes, indexes, tasks.effects);
  }

  finish({ projects, diagnostics }: Pick<Skeleton, "projects" | "diagnostics">): Skeleton {
    const [tables, tasks] = [finished(this.tables), finished(this.tasks)];
    const firstOfSession = new Int32Array(this.texts.count).fill(NONE);
    tasks.session.forEach((name, task) => {
      const first = firstOfSession[name] ?? NONE;
      tasks.session[task] = tasks.project[first] === tasks.project[task] ? first : task;
      if (name !== NONE) firstOfSession[name] = tasks.session[task];
    });
    return {
      projects,
      diagnostics,
      texts: this.texts,
      tables: { ...tables, count: tables.name.length },
      tasks: { ...tasks, count: tasks.name.length },
    };
  }
}

/** With `parallel`, each item is followed by a cell for that list: a read's spelling or a write's effect. */
function addList(row: RowReader, lists: IntListsBuilder, indexes?: readonly number[], parallel?: IntList): void {
  lists.startList();
  for (let count = row.next(); count > 0; count--) {
    const item = row.next();
    lists.items.push(indexes?.[item] ?? item);
    parallel?.push(row.next());
  }
}

type Finished<Columns extends Record<string, { finish(): unknown }>> = {
  [Key in keyof Columns]: ReturnType<Columns[Key]["finish"]>;
};

function finished<Columns extends Record<string, { finish(): unknown }>>(columns: Columns): Finished<Columns> {
  return Object.fromEntries(Object.entries(columns).map(([key, list]) => [key, list.finish()])) as Finished<Columns>;
}

const built = derived((graph: TaskGraph): Skeleton => {
  const builder = new SkeletonBuilder(new Texts());
  const writer = new RowWriter(builder.texts);
  for (const table of graph.tables) writer.pushTable(table);
  for (const task of graph.tasks) writer.pushTask(task);
  const rows = writer.take();
  for (const _ of graph.tables) builder.addTable(rows);
  for (const { project } of graph.tasks) builder.addTask(rows, project);
  return builder.finish(graph);
});

/** A graph's skeleton is made on first use. Its tables and tasks keep their indexes. */
export const skeletonOf = (graph: TaskGraph | Skeleton): Skeleton => ("texts" in graph ? graph : built(graph));
