import { at } from "../../model/collections.ts";
import type { StatementOutline, TableMention, WriteTarget } from "../../model/script.ts";
import type { TableRef, Task, TaskSql } from "../../model/task.ts";
import { NONE, type TaskPlace } from "../graph.ts";
import type { Tables } from "./tables.ts";

export interface Access {
  table: number;
  /** As the statement names it. */
  name: string;
  line: number;
  spelling?: string;
}

export interface StepWrite extends Access {
  mode: WriteTarget["mode"];
}

/** One statement with its names bound to tables: the unit that is ordered and traced. */
export interface Step extends TaskPlace {
  /** Steps with the same number run in order on one connection. */
  session: number;
  /** Absent where the task only says what it reads and writes. */
  statement?: { sql: TaskSql; index: number };
  reads: Access[];
  /** In the order of the statement's writes, then the task's output if this statement fills it. */
  writes: StepWrite[];
  /** What the task reads apart from its SQL, which feeds each of its writes. */
  taskReads: readonly Access[];
}

interface Session {
  id: number;
  temporaries: Map<string, number>;
  catalog?: string;
  schemas?: string[];
}

export function lineIn(sql: TaskSql, line: number): number {
  return (sql.lines ? (sql.lines[line - 1] ?? sql.lines.at(-1) ?? line) : line) + (sql.lineOffset ?? 0);
}

/** Follows temporary tables and USE from statement to statement, and turns tasks into steps. */
export class StepBinder {
  readonly steps: Step[] = [];
  readonly temporaries = new Set<number>();
  readonly untraced: (TaskPlace & { reason: string })[] = [];
  private readonly tables: Tables;
  private readonly sessions = new Map<string, Session>();
  /** Names with several schemas to look in, which must wait until every table is known. */
  private readonly searches: (() => () => void)[] = [];

  constructor(tables: Tables) {
    this.tables = tables;
  }

  addTask(task: Task, index: number, project: number): void {
    const sessionKey = `${project} ${task.session}`;
    const session = this.sessions.get(sessionKey) ?? { id: index, temporaries: new Map() };
    if (task.session !== undefined) this.sessions.set(sessionKey, session);
    const binding = { task, index, project, session };
    const taskReads = (task.reads ?? []).map((ref) => this.declared(ref, ref.line ?? task.line, project));
    const opaqueWrites = [...(task.writes ?? [])];
    const first = this.steps.length;
    for (const sql of task.sql) {
      if (!this.addScript(sql, binding, taskReads) && sql.output) opaqueWrites.push(sql.output);
    }
    const writes = opaqueWrites.map((ref) =>
      this.written(this.declared(ref, task.line, project), { ...ref, mode: "insert" }),
    );
    const writesAnything = this.steps
      .slice(first)
      .some((step) => step.writes.some(({ table }) => !this.temporaries.has(table)));
    if (writes.length > 0 || (taskReads.length > 0 && !writesAnything)) {
      this.steps.push({
        task: index,
        file: task.file,
        line: task.line,
        session: session.id,
        reads: [],
        writes,
        taskReads,
      });
    }
    for (const { reason, file = task.file, line = task.line } of task.untraced ?? []) {
      this.untraced.push({ task: index, file, line, reason });
    }
  }

  finish(): void {
    // All look before any settles, so that one guess is no evidence for the next.
    for (const settle of this.searches.map((search) => search())) settle();
    this.tables.pairLocations();
  }

  /** Returns whether a statement filled the task's output. */
  private addScript(sql: TaskSql, binding: TaskBinding, taskReads: Access[]): boolean {
    const { outline } = sql.script;
    const [start, end] = sql.range ?? [0, outline.length];
    const last = sql.output
      ? outline.findLastIndex((item, index) => item.returnsRows && index >= start && index < end)
      : -1;
    for (let index = start; index < end; index++) {
      const statement = at(outline, index);
      const place = { task: binding.index, file: sql.file, line: lineIn(sql, statement.line) };
      const reads = statement.reads.map((mention) => this.mentioned(mention, sql, binding));
      const writes = statement.writes.map((target) => this.target(target, sql, binding));
      if (index === last && sql.output) {
        writes.push(this.written(this.declared(sql.output, place.line, binding.project), sql.output));
      }
      if (statement.untraced) this.untraced.push({ ...place, reason: statement.untraced });
      if (writes.length === 0 && binding.task.writes?.length) taskReads.push(...reads);
      else if (reads.length + writes.length > 0) {
        this.steps.push({ ...place, session: binding.session.id, statement: { sql, index }, reads, writes, taskReads });
      }
      advance(binding.session, statement);
    }
    return last >= 0;
  }

  private declared(ref: TableRef, line: number, project: number): Access {
    return { table: this.tables.indexOf(ref, project), name: ref.name, line, spelling: ref.spelling };
  }

  private target(target: WriteTarget, sql: TaskSql, binding: TaskBinding): StepWrite {
    const { temporaries } = binding.session;
    const defines = target.mode === "create" || target.mode === "declare";
    if (target.temporary && (defines || !temporaries.has(target.name))) {
      const table = this.tables.addTemporary(target.name);
      temporaries.set(target.name, table);
      this.temporaries.add(table);
    } else if (defines) temporaries.delete(target.name);
    return this.written(this.mentioned(target, sql, binding, false), target);
  }

  private written(access: Access, { mode, type, location, comment }: Omit<WriteTarget, "name" | "line">): StepWrite {
    const table = at(this.tables.list, access.table);
    if (type && table.type !== "PATH") table.type = type;
    if (location) table.location ??= location;
    if (comment) table.description ??= comment;
    if (mode === "create" || mode === "insert" || mode === "update") table.external = false;
    return { ...access, mode };
  }

  private mentioned(mention: TableMention, sql: TaskSql, binding: TaskBinding, search = true): Access {
    const { task, project, session } = binding;
    const { name } = mention;
    const line = lineIn(sql, mention.line);
    const temporary = mention.path ? undefined : session.temporaries.get(name);
    if (temporary !== undefined) return { table: temporary, name, line };
    const bound = mention.path ? undefined : task.bind?.(name);
    if (bound) return { ...this.declared(bound, line, project), name };
    const { catalog, schemas = [] } = session;
    if (!search || schemas.length < 2 || mention.path || name.includes(".")) {
      return { table: this.tables.indexOf(mention, project, { catalog, schema: schemas[0] }), name, line };
    }
    const access = { table: NONE, name, line };
    this.searches.push(() => {
      const found = schemas.find((schema) => this.tables.knows(mention, project, { catalog, schema }));
      const reason = `${name} may be in any of the schemas ${schemas.join(", ")}; the first was taken`;
      if (!found) this.untraced.push({ task: binding.index, file: sql.file, line, reason });
      return () => {
        access.table = this.tables.indexOf(mention, project, { catalog, schema: found ?? schemas[0] });
      };
    });
    return access;
  }
}

interface TaskBinding {
  task: Task;
  index: number;
  project: number;
  session: Session;
}

function advance(session: Session, { use, drops = [] }: StatementOutline): void {
  for (const name of drops) session.temporaries.delete(name);
  if (!use) return;
  // A new catalog has its own default schema.
  session.schemas = use.schemas ?? (use.catalog ? undefined : session.schemas);
  session.catalog = use.catalog ?? session.catalog;
}
