import { append, at } from "../../model/collections.ts";
import { type Arc, withoutOptionalLoops } from "../digraph.ts";
import type { Dependency, GraphTable } from "../graph.ts";
import type { Access, Step, StepWrite } from "./steps.ts";

export interface TaskAccess {
  session: number;
  /** By table. A temporary table stands for the tables that filled it. */
  reads: Map<number, Access>;
  writes: Map<number, StepWrite>;
}

export const movesRows = ({ mode }: StepWrite): boolean => mode !== "declare" && mode !== "alter";

export function accessByTask(
  steps: readonly Step[],
  taskCount: number,
  temporaries: ReadonlySet<number>,
): TaskAccess[] {
  const tasks = Array.from(
    { length: taskCount },
    (_, session): TaskAccess => ({ session, reads: new Map(), writes: new Map() }),
  );
  const filledFrom = new Map<number, Map<number, Access>>();
  const unread = new Map<number, TaskAccess>();
  const addReads = (into: Map<number, Access>, reads: Iterable<Access>): void => {
    for (const read of reads) {
      const behind = temporaries.has(read.table) ? (filledFrom.get(read.table)?.values() ?? []) : [read];
      for (const source of behind) if (!into.has(source.table)) into.set(source.table, source);
      unread.delete(read.table);
    }
  };
  for (const step of steps) {
    const task = at(tasks, step.task);
    task.session = step.session;
    addReads(task.reads, step.taskReads);
    if (step.writes.length === 0) addReads(task.reads, step.reads);
    for (const write of step.writes) {
      if (temporaries.has(write.table)) {
        const sources = filledFrom.get(write.table) ?? new Map<number, Access>();
        addReads(sources, step.reads);
        filledFrom.set(write.table, sources);
        unread.set(write.table, task);
        continue;
      }
      addReads(task.reads, step.reads);
      const earlier = task.writes.get(write.table);
      if (!earlier || !movesRows(earlier)) task.writes.set(write.table, write);
    }
  }
  for (const [table, task] of [...unread]) addReads(task.reads, filledFrom.get(table)?.values() ?? []);
  return tasks;
}

/** Each task waits for those that fill what it reads. */
export function findDependencies(tasks: readonly TaskAccess[], tables: readonly GraphTable[]): Dependency[] {
  const writers = new Map<number, number[]>();
  for (const [index, task] of tasks.entries()) {
    for (const write of task.writes.values()) if (movesRows(write)) append(writers, write.table, index);
  }
  const arcs: (Arc & Dependency)[] = [];
  const connect = (target: number, table: number): void => {
    const reader = at(tasks, target);
    const all = writers.get(table) ?? [];
    for (const source of all) {
      if (source === target) continue;
      const writer = at(tasks, source);
      if (writer.session !== reader.session) {
        // Two tasks that each read and write one table, as two MERGEs do, have no order.
        if (!(reader.writes.has(table) && writer.reads.has(table))) arcs.push({ source, target, table });
      } else if (source < target) arcs.push({ source, target, table });
      else if (all.length === 1 && writer.writes.get(table)?.mode === "create") {
        // A script runs in order, but a file of definitions may list them in any.
        arcs.push({ source, target, table, optional: at(tables, table).type !== "VIEW" });
      }
    }
  };
  for (const [target, { reads, writes, session }] of tasks.entries()) {
    for (const table of reads.keys()) {
      connect(target, table);
      const { twin } = at(tables, table);
      if (twin !== undefined) connect(target, twin);
    }
    for (const table of writes.keys()) {
      const before = writers.get(table)?.findLast((source) => source < target && at(tasks, source).session === session);
      if (before !== undefined && !reads.has(table)) arcs.push({ source: before, target, table });
    }
  }
  return withoutOptionalLoops(tasks.length, arcs).map(({ source, target, table }) => ({ source, target, table }));
}
