import { at, groupBy } from "../../model/collections.ts";
import type { TableRef, Task, TaskSql } from "../../model/task.ts";

/** A flowgroup's tasks as far as a DAG needs, in little JSON. Tables are indexes into a list that all outlines share. */
export interface Outline extends Pick<Task, "group" | "pipeline" | "file" | "tags"> {
  actions: [afterGroup: string, line: number, reads: number[], writes: number[]][];
}

export class Outliner {
  readonly tables: TableRef[] = [];
  private readonly indexes = new Map<string, number>();

  /** Gives nothing if some SQL does more than query, since only the linker knows what its names then mean. */
  outline(tasks: readonly Task[]): Outline[] | undefined {
    if (!tasks.every(({ sql, writes }) => (writes ? sql.length === 0 : sql.every(onlyQueries)))) return undefined;
    return [...groupBy(tasks, ({ group }) => group).values()].map((own) => {
      const { group, pipeline, file, tags } = at(own, 0);
      const actions = own.map((task): Outline["actions"][number] => [
        task.name.slice(group.length),
        task.line,
        readsOf(task).map((table) => this.indexOf(table)),
        (task.writes ?? task.sql.flatMap(({ output }) => output ?? [])).map((table) => this.indexOf(table)),
      ]);
      return { group, pipeline, file, tags, actions };
    });
  }

  private indexOf({ name, path, transientIn, spelling }: TableRef): number {
    const key = `${name}\0${path}\0${transientIn}\0${spelling}`;
    const index = this.indexes.get(key) ?? this.tables.push({ name, path, transientIn, spelling }) - 1;
    this.indexes.set(key, index);
    return index;
  }
}

const onlyQueries = ({ script }: TaskSql): boolean =>
  script.diagnostics.length === 0 && script.outline.every(({ writes, use }) => writes.length === 0 && !use);

/** In the linker's order, as the first spelling of a table is the one that is shown. */
function readsOf({ reads = [], sql, bind }: Task): TableRef[] {
  const all = [...reads];
  for (const { script } of sql)
    for (const statement of script.outline)
      for (const mention of statement.reads) all.push((mention.path ? undefined : bind?.(mention.name)) ?? mention);
  return all;
}

const NO_SQL: TaskSql[] = [];

export function tasksFrom(outlines: readonly Outline[], tables: readonly TableRef[]): Task[] {
  const tableAt = (index: number): TableRef => at(tables, index);
  const tasks: Task[] = [];
  for (const { group, pipeline, file, tags, actions } of outlines) {
    for (const action of actions) {
      const reads = action[2].map(tableAt);
      const writes = action[3].map(tableAt);
      tasks.push({
        name: group + action[0],
        group,
        pipeline,
        file,
        line: action[1],
        entity: "PIPELINE",
        sql: NO_SQL,
        reads,
        writes,
        tags,
      });
    }
  }
  return tasks;
}
