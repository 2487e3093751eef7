import { append, at } from "../../model/collections.ts";
import { type Gap, gapOf } from "../../model/gap.ts";
import { type ParsedStatement, type Script, statementsOf } from "../../model/script.ts";
import { type GraphTable, type MissingColumn, NONE } from "../graph.ts";
import type { Step } from "../link/steps.ts";
import { Strings } from "../strings.ts";
import type { EdgeRecord } from "./edge-record.ts";
import { EdgeRecorder } from "./edges.ts";
import { Masks } from "./masks.ts";
import { changesShape, traceOrder } from "./order.ts";
import { type Relation, usagesBehind } from "./relation.ts";
import { type InputShape, Shapes } from "./shapes.ts";
import { type Tracing, traceStep } from "./step.ts";
import type { TraceScope } from "./trace-scope.ts";

/** All that a trace knows of the rest of the repository. Tables are numbered as in its scope. */
export interface TraceInputs {
  tables: readonly GraphTable[];
  shapes: readonly InputShape[];
  /** What other units put in the transients that are read here. */
  relations: ReadonlyMap<number, Relation>;
  /** The transients that are written here and read elsewhere. */
  shared: ReadonlySet<number>;
  columnPattern: Tracing["columnPattern"];
}

export interface Traced {
  record: EdgeRecord;
  /** What the shared transients hold in the end. */
  relations: Map<number, Relation>;
}

/** Traces a unit's steps in dependency order. It is pure, and opens each script only for as long as it is needed. */
export function traceColumns(scope: TraceScope, inputs: TraceInputs, steps = false): Traced {
  const { tables } = inputs;
  const strings = new Strings();
  const shapes = new Shapes(tables, inputs.shapes, strings);
  const edges = new EdgeRecorder(tables, strings, shapes);
  const gaps = new Map<number, Gap>();
  for (const { task, file: _file, line: _line, ...gap } of scope.untraced) gaps.set(task, gap);
  const tracing: Tracing = {
    tables,
    whyOpaque: (task) =>
      gaps.get(task) ?? gapOf("unsupported", `${at(scope.taskNames, task)} is not traced at column level`),
    steps,
    columnPattern: inputs.columnPattern,
    shapes,
    edges,
    masks: new Masks(scope.masks),
    transients: new Map(),
    missingColumns: [],
  };
  for (const [table, relation] of inputs.relations) tracing.transients.set(table, { relation, unreadSince: undefined });
  for (const gap of scope.untraced) edges.note(gap, gap);

  const ordered = scope.steps.length < 2 ? scope.steps : traceOrder(scope.steps, tables);
  const lastOfScript = new Map<Script | undefined, Step>();
  const lastOfTask = new Map<number, Step>();
  for (const step of ordered) {
    lastOfScript.set(step.statement?.sql.script, step);
    lastOfTask.set(step.task, step);
  }
  const finished = tablesByLastStep(ordered, tables);
  const opened = new Map<Script, ParsedStatement[]>();
  const relations = new Map<number, Relation>();
  for (const step of ordered) {
    let statement: ParsedStatement | undefined;
    if (step.statement) {
      const { script } = step.statement.sql;
      const statements = opened.get(script) ?? statementsOf(script);
      if (lastOfScript.get(script) === step) opened.delete(script);
      else opened.set(script, statements);
      statement = statements[step.statement.index];
    }
    traceStep(step, statement, tracing);
    for (const table of finished.get(step) ?? []) {
      const { relation, unreadSince } = tracing.transients.get(table) ?? {};
      tracing.transients.delete(table);
      if (!relation) shapes.applyLater(table);
      else if (inputs.shared.has(table)) relations.set(table, relation);
      // What filled a temporary table was read even if nothing reads the table.
      else if (unreadSince) edges.record(NONE, [], usagesBehind(relation.usage), unreadSince);
    }
    if (lastOfTask.get(step.task) === step) edges.endTask(step.task);
  }

  const missing = new Map<string, MissingColumn>();
  for (const found of tracing.missingColumns) missing.set(`${found.task} ${found.line} ${found.column}`, found);
  const rows = edges.finish();
  const record: EdgeRecord = {
    // No edge ends at a transient, so it needs no key.
    tables: scope.tables.map(({ key, name }, table) =>
      at(tables, table).transient ? { key: "" } : Object.assign({ key, name }, shapes.effectOn(table)),
    ),
    tasks: scope.tasks,
    strings: strings.list,
    edges: rows,
    starExceptions: edges.starExceptions,
    untraced: [...edges.untraced.values()],
    missingColumns: [...missing.values()],
  };
  return { record, relations };
}

/** Each transient under the last step that uses it, and each real table under the last that changes its shape. */
function tablesByLastStep(ordered: readonly Step[], tables: readonly GraphTable[]): Map<Step, number[]> {
  const last = new Map<number, Step>();
  for (const step of ordered) {
    for (const { table } of step.reads.concat(step.taskReads)) if (at(tables, table).transient) last.set(table, step);
    for (const write of step.writes)
      if (at(tables, write.table).transient || changesShape(write)) last.set(write.table, step);
  }
  const finished = new Map<Step, number[]>();
  for (const [table, step] of last) append(finished, step, table);
  return finished;
}
