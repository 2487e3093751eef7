import { at } from "../model/collections.ts";
import { withValues } from "../model/placeholders.ts";
import type { Script, StatementOutline } from "../model/script.ts";
import { bindingsOf, type Entity, type TableRef, type Task, type TaskSql } from "../model/task.ts";
import type { Project } from "./format.ts";
import { folderOf, stemOf } from "./paths.ts";

export interface ScriptFile {
  script: Script;
  file: string;
  project: Project;
  entity: Entity;
  bind?: (name: string) => TableRef | undefined;
  /** The model that the file builds, if its only query is a bare SELECT. */
  model?: TaskSql["output"];
}

interface Run {
  /** The lasting table that its statements write, if any. */
  table: string | undefined;
  start: number;
  end: number;
  line: number;
}

/** Whether a script's only query, apart from those that fill temporary tables, is one bare SELECT, outside any routine. */
export function isLoneQuery(script: Script): boolean {
  const targets = lastingTargets(script);
  const queries = script.outline.filter(
    ({ returnsRows, reads }, index) => returnsRows || (targets[index] !== undefined && reads.length > 0),
  );
  const [only, second] = queries;
  return !second && only?.returnsRows === true && only.writes.length === 0 && only.routine === undefined;
}

/**
 * Makes a task of each run of statements that write one table, and of each bare SELECT. It is named for that table, or
 * else for the file. Statements that only prepare, as with temporary tables, go with the task after them. A routine that
 * writes nothing is a task apart.
 */
export function statementTasks({ script, file, project, entity, bind, model }: ScriptFile): Task[] {
  const targets = lastingTargets(script);
  const runs: Run[] = [];
  for (const [index, { returnsRows, line }] of script.outline.entries()) {
    const table = returnsRows && model ? model.name : targets[index];
    const last = runs.at(-1);
    if (table === undefined && !returnsRows) continue;
    const apart = idleRoutines(script.outline, last, index);
    if (last && !apart && table !== undefined && last.table === table) last.end = index + 1;
    else {
      if (last) last.end = apart?.start ?? endOfRoutine(script.outline, last.end, index);
      if (apart) runs.push(apart);
      runs.push({ table, start: runs.at(-1)?.end ?? 0, end: index + 1, line });
    }
  }
  const last = runs.at(-1);
  const apart = last && idleRoutines(script.outline, last, script.outline.length);
  if (last && apart) {
    last.end = apart.start;
    runs.push(apart);
  }
  if (!last) {
    const first = script.outline.find(({ reads, untraced, file }) => !file && (reads.length > 0 || untraced));
    if (!first && script.diagnostics.length === 0) return [];
    runs.push({ table: undefined, start: 0, end: 0, line: first?.line ?? 1 });
  }
  at(runs, runs.length - 1).end = script.outline.length;

  const pipeline = folderOf(file).slice(0, -1) || project.root.slice(0, -1) || ".";
  return runs.map(({ table, start, end, line }) => {
    const sql: TaskSql[] = [
      { script, file, range: [start, end], output: model && table === model.name ? model : undefined },
    ];
    const name =
      table === undefined ? stemOf(file).toLowerCase() : withValues(table, project.options.values, table.includes("/"));
    return {
      name,
      group: file,
      pipeline,
      file,
      line,
      entity,
      session: file,
      sql,
      bindings: bind && bindingsOf(sql, bind),
    };
  });
}

/** `SELECT @n = count(*) FROM t` at the end of a procedure prepares nothing for the statement `next`, outside it. */
function endOfRoutine(outline: readonly StatementOutline[], end: number, next: number): number {
  const routine = outline[end - 1]?.routine;
  if (routine === undefined || routine === outline[next]?.routine) return end;
  return end + outline.slice(end, next).findLastIndex((statement) => statement.routine === routine) + 1;
}

/** The routines between a run and the statement `next` that write nothing. What they read is no input of either. */
function idleRoutines(outline: readonly StatementOutline[], last: Run | undefined, next: number): Run | undefined {
  const from = last?.end ?? 0;
  const neighbours = [undefined, outline[from - 1]?.routine, outline[next]?.routine];
  const between = outline.slice(from, next);
  const isIdle = ({ routine }: StatementOutline): boolean => !neighbours.includes(routine);
  // A name with `@` holds a variable.
  const matters = ({ reads, untraced }: StatementOutline): boolean =>
    untraced !== undefined || reads.some(({ name, path }) => path || !name.startsWith("@"));
  if (!between.some((statement) => isIdle(statement) && matters(statement))) return undefined;
  const start = Math.min(endOfRoutine(outline, from, next), from + between.findIndex(isIdle));
  const line = between.find((statement) => isIdle(statement) && !statement.file)?.line ?? 1;
  return { table: undefined, start, end: from + between.findLastIndex(isIdle) + 1, line };
}

/** For each statement, the first table that it writes and that outlives the script. */
function lastingTargets({ outline }: Script): (string | undefined)[] {
  const temporary = new Set<string>();
  return outline.map(({ writes, drops = [] }) => {
    for (const { name, mode, temporary: isTemporary } of writes) {
      if (isTemporary) temporary.add(name);
      else if (mode === "create" || mode === "declare") temporary.delete(name);
    }
    const target = writes.find(({ name }) => !temporary.has(name))?.name;
    for (const name of drops) temporary.delete(name);
    return target;
  });
}
