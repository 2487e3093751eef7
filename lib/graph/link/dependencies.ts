import { at } from "../../model/collections.ts";
import { type Arc, emptyDigraph, withoutOptionalLoops } from "../digraph.ts";
import type { Dependency, GraphTable } from "../graph.ts";
import type { Access, Step, StepWrite } from "./steps.ts";

export interface TaskAccess {
  session: number;
  /** Each table once. A temporary table stands for the tables that filled it. */
  reads: Access[];
  writes: StepWrite[];
}

export const movesRows = ({ mode }: StepWrite): boolean => mode !== "declare" && mode !== "alter";

function positionOf(accesses: readonly Access[], table: number): number {
  for (let index = 0; index < accesses.length; index++) if (accesses[index]?.table === table) return index;
  return -1;
}

function distinct(accesses: Access[]): Access[] {
  if (accesses.length < 2) return accesses;
  const seen = new Set<number>();
  return accesses.filter(({ table }) => !seen.has(table) && seen.add(table));
}

export function accessByTask(
  steps: readonly Step[],
  taskCount: number,
  temporaries: ReadonlySet<number>,
): TaskAccess[] {
  const tasks: TaskAccess[] = [];
  while (tasks.length < taskCount) tasks.push({ session: tasks.length, reads: [], writes: [] });
  const filledFrom = new Map<number, Access[]>();
  const unread = new Map<number, TaskAccess>();
  const addReads = (into: Access[], reads: readonly Access[]): void => {
    for (const read of reads) {
      if (!temporaries.has(read.table)) into.push(read);
      else {
        for (const source of filledFrom.get(read.table) ?? []) into.push(source);
        unread.delete(read.table);
      }
    }
  };
  steps.forEach(({ task: index, session, statement, reads, writes, taskReads }, position) => {
    const task = at(tasks, index);
    task.session = session;
    // Where one step with no SQL is all of a task, its lists serve as they are.
    if (!statement && writes.length < 2 && steps[position - 1]?.task !== index && temporaries.size === 0) {
      task.reads = taskReads as Access[];
      task.writes = writes;
      return;
    }
    addReads(task.reads, taskReads);
    let isOnlyTemporary = writes.length > 0;
    for (const write of writes) {
      if (temporaries.has(write.table)) {
        const sources = [...(filledFrom.get(write.table) ?? [])];
        addReads(sources, reads);
        filledFrom.set(write.table, distinct(sources));
        unread.set(write.table, task);
        continue;
      }
      isOnlyTemporary = false;
      const earlier = positionOf(task.writes, write.table);
      if (earlier < 0) task.writes.push(write);
      else if (!movesRows(at(task.writes, earlier))) task.writes[earlier] = write;
    }
    if (!isOnlyTemporary) addReads(task.reads, reads);
  });
  for (const [table, task] of [...unread]) addReads(task.reads, filledFrom.get(table) ?? []);
  for (const task of tasks) task.reads = distinct(task.reads);
  return tasks;
}

/** Each task waits for those that fill what it reads. */
export function findDependencies(tasks: readonly TaskAccess[], tables: readonly GraphTable[]): Dependency[] {
  const writers = emptyDigraph(tables.length);
  tasks.forEach((task, index) => {
    for (const write of task.writes) if (movesRows(write)) at(writers, write.table).push(index);
  });
  const arcs: (Arc & Dependency)[] = [];
  const connect = (target: number, table: number): void => {
    const reader = at(tasks, target);
    const all = at(writers, table);
    for (const source of all) {
      if (source === target) continue;
      const writer = at(tasks, source);
      if (writer.session !== reader.session) {
        // Two tasks that each read and write one table, as two MERGEs do, have no order.
        if (positionOf(reader.writes, table) < 0 || positionOf(writer.reads, table) < 0)
          arcs.push({ source, target, table });
      } else if (source < target) arcs.push({ source, target, table });
      else if (all.length === 1 && writer.writes[positionOf(writer.writes, table)]?.mode === "create") {
        // A script runs in order, but a file of definitions may list them in any.
        arcs.push({ source, target, table, optional: at(tables, table).type !== "VIEW" });
      }
    }
  };
  tasks.forEach(({ reads, writes, session }, target) => {
    for (const { table } of reads) {
      connect(target, table);
      const { twin } = at(tables, table);
      if (twin !== undefined) connect(target, twin);
    }
    if (session === target) return;
    for (const { table } of writes) {
      const before = at(writers, table).findLast((source) => source < target && at(tasks, source).session === session);
      if (before !== undefined && positionOf(reads, table) < 0) arcs.push({ source: before, target, table });
    }
  });
  return withoutOptionalLoops(tasks.length, arcs).map((arc) =>
    "optional" in arc ? { source: arc.source, target: arc.target, table: arc.table } : arc,
  );
}
