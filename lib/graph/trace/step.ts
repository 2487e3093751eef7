import { at } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import { type Gap, gapOf } from "../../model/gap.ts";
import type { ParsedStatement, Write } from "../../model/script.ts";
import { pathsBelow } from "../../model/struct-types.ts";
import { type GraphTable, type MissingColumn, NONE, STAR } from "../graph.ts";
import { type Access, lineIn, type Step, type StepWrite } from "../link/steps.ts";
import { hasToken } from "../namesakes.ts";
import { assign } from "./assign.ts";
import { withTags } from "./carried-tags.ts";
import type { TraceContext } from "./context.ts";
import type { EdgeRecorder } from "./edges.ts";
import type { Masks } from "./masks.ts";
import { mismatch } from "./positions.ts";
import { emptyFrame, traceQuery, withCtes } from "./query.ts";
import {
  type Column,
  newUsage,
  type Relation,
  tablesBehind,
  type Usage,
  unknownColumn,
  usageOver,
  usagesBehind,
} from "./relation.ts";
import { traceOutput } from "./select.ts";
import type { Shapes } from "./shapes.ts";
import { storedAs } from "./struct-types.ts";
import { afterAlter, afterWrite, declaredColumns, namesIfKnown } from "./transients.ts";

/** How many columns one statement may handle, counting each time that a query passes one on. */
const MAX_WORK = 5_000_000;

/** The state that the steps of a unit share. */
export interface Tracing {
  tables: readonly GraphTable[];
  /** Why the columns of what a task writes apart from its SQL are not traced. */
  whyOpaque(task: number): Gap;
  /** Whether edges list their steps. */
  steps: boolean;
  masks: Masks;
  columnPattern: TraceContext["columnPattern"];
  shapes: Shapes;
  edges: EdgeRecorder;
  /** What each temporary table holds now, and the step that filled it if nothing has read that. */
  transients: Map<number, { relation: Relation; unreadSince: Step | undefined; generated?: Write["generated"] }>;
  missingColumns: MissingColumn[];
}

type Rules = Omit<Write, "name" | "line">;

interface Traced {
  target: StepWrite | undefined;
  rules: Rules;
  relation: Relation | undefined;
  fixed: Column[];
}

export function traceStep(step: Step, statement: ParsedStatement | undefined, tracing: Tracing): void {
  const usages = new Map<Access, Usage>();
  const read = (access: Access, line = access.line): Relation => {
    const relation = readTable(access.table, step, line, tracing);
    usages.set(access, relation.usage);
    return relation;
  };
  let traced: Traced[];
  try {
    traced = statement
      ? traceStatement(step, statement, contextFor(step, tracing, read))
      : opaque(step, tracing.whyOpaque(step.task));
  } catch (error) {
    const gap = gapOf("unreadable", `its columns were not traced: ${messageOf(error)}`);
    tracing.edges.note(step, gap);
    traced = opaque(step, gap);
  }

  if (step.statement?.sql.onlyNames) return;

  // What only an unused CTE reads, and what the task reads apart from its SQL, feeds every write.
  // The search ends at the reads, or each step of a chain of temporary tables would walk all the steps before it.
  const inputs = traced.map(({ relation }) => relation?.usage).filter((usage) => usage !== undefined);
  const used = usagesBehind(usageOver(inputs), new Set(usages.values()));
  const unused = step.reads.filter((access) => !used.has(usages.get(access) ?? newUsage()));
  const others = [...unused, ...step.taskReads].map((access) => read(access).usage);
  // `display(df)` and a macro's `ref()` read a table without saying which columns.
  const namesNone = statement?.query?.kind === "select" && statement.query.outputs.length === 0;
  for (const { table } of namesNone ? [...step.reads, ...step.taskReads] : step.taskReads) {
    tracing.shapes.nameColumn(table, STAR);
    tracing.shapes.name(tracing.transients.get(table)?.relation.columns ?? []);
  }
  for (const item of traced) {
    const usage = usageOver(item.relation ? [item.relation.usage, ...others] : others);
    store(item, usage, step, tracing);
  }
}

function opaque({ writes }: Step, gap: Gap): Traced[] {
  const relation = { columns: [unknownColumn(STAR, gap)], usage: newUsage() };
  if (writes.length === 0) return [{ target: undefined, rules: { mode: "create" }, relation: undefined, fixed: [] }];
  return writes.map((target) => ({ target, rules: { mode: target.mode, byName: true }, relation, fixed: [] }));
}

function traceStatement(step: Step, statement: ParsedStatement, context: TraceContext): Traced[] {
  const around = withCtes(statement, { context, cte: () => undefined, scope: undefined });
  const writes = statement.writes ?? [];
  const traced = writes.map(
    (rules, index): Traced => ({
      target: at(step.writes, index),
      rules,
      relation: rules.query && traceQuery(rules.query, around),
      fixed: (rules.partition ?? []).map((output, position) => traceOutput(emptyFrame(around), output, position)),
    }),
  );
  if (!statement.query && traced.length > 0) return traced;
  const target = step.writes[writes.length];
  const rules = (target && step.statement?.sql.output) ?? { mode: "create" };
  return [...traced, { target, rules, relation: statement.query && traceQuery(statement.query, around), fixed: [] }];
}

function readTable(table: number, step: Step, line: number, { tables, shapes, transients }: Tracing): Relation {
  const { transient, name } = at(tables, table);
  if (!transient) {
    const usage = newUsage();
    usage.reads.push({ table, file: step.file, line });
    return { columns: shapes.columns(table), usage };
  }
  const held = transients.get(table);
  if (!held)
    return {
      columns: [
        unknownColumn(STAR, {
          ...gapOf("unknown-columns", `${name} is read before anything fills it`, name),
          unlisted: [],
        }),
      ],
      usage: newUsage(),
    };
  if (!step.statement?.sql.onlyNames) held.unreadSince = undefined;
  return held.relation;
}

function contextFor(step: Step, tracing: Tracing, read: (access: Access) => Relation): TraceContext {
  const { task, file } = step;
  const sql = step.statement?.sql;
  const place: TraceContext["place"] = (line) => ({ task, file, line: sql ? lineIn(sql, line) : line });
  const reads = new Map<string, Access>();
  for (const access of step.reads) reads.set(access.name, access);
  const relations = new Map<Access, Relation>();
  const assumed = new Set<string>();
  const tablesRead = (): number[] => {
    const tables = new Set<number>();
    for (const [{ table }, { usage }] of relations) {
      if (!at(tracing.tables, table).transient) tables.add(table);
      else for (const source of tablesBehind(usage)) tables.add(source);
    }
    return [...tables];
  };
  let work = 0;
  return {
    steps: tracing.steps,
    masks: tracing.masks,
    columnPattern: tracing.columnPattern,
    lateralAliases: !sql?.script.noLateralAliases,
    place,
    declaredFields: tracing.shapes.fields,
    hiddenColumns: tracing.shapes.hidden,
    tableName: (table) => at(tracing.tables, table).name,
    table(name, _line, isTarget) {
      const access =
        (isTarget ? undefined : reads.get(name)) ?? step.writes.find((write) => write.name === name) ?? reads.get(name);
      if (!access)
        return {
          relation: {
            columns: [unknownColumn(STAR, gapOf("unreadable", `${name} could not be found`))],
            usage: newUsage(),
          },
        };
      const relation = relations.get(access) ?? read(access);
      relations.set(access, relation);
      const { transient, name: label } = at(tracing.tables, access.table);
      if (transient) return { relation, label };
      return {
        relation: isTarget ? { columns: relation.columns, usage: newUsage() } : relation,
        index: access.table,
        label,
      };
    },
    named: (columns) => tracing.shapes.name(columns),
    untraced: (gap, line) => sql?.onlyNames ?? tracing.edges.noteAmong(place(line), gap, tablesRead()),
    missing(column, table, line) {
      const [tables, reason] =
        table === undefined
          ? [tablesRead(), `no source has a column ${column}`]
          : [[table], `${at(tracing.tables, table).name} has no column ${column}`];
      tracing.missingColumns.push({ ...place(line), column, tables, reason, isChecked: sql?.onlyNames });
      return { ...gapOf("unknown-columns", reason, tracing.tables[tables[0] ?? NONE]?.name), unlisted: [] };
    },
    assumed(column, line) {
      if (assumed.has(column)) return;
      assumed.add(column);
      const tables = tablesRead().filter((table) => tracing.shapes.isComplete(table));
      if (tables.length > 0)
        tracing.missingColumns.push({ task, file, line: place(line).line, column, tables, assumed: true });
    },
    spend(columns) {
      work += columns + 1;
      if (work > MAX_WORK)
        throw new RangeError(`the statement handles more than ${MAX_WORK.toLocaleString("en")} columns`);
    },
  };
}

function store({ target, rules, relation, fixed }: Traced, usage: Usage, step: Step, tracing: Tracing): void {
  const { tables, shapes, edges, transients } = tracing;
  const place = { task: step.task, file: step.file, line: target?.line ?? step.line };
  if (!target) {
    edges.record(
      NONE,
      relation?.columns.filter((column) => !column.star?.lastResort) ?? [],
      usagesBehind(usage),
      place,
    );
    return;
  }
  const { table, mode } = target;
  const { transient } = at(tables, table);
  const held = transients.get(table)?.relation;
  const known = transient ? namesIfKnown(held) : mode === "create" ? shapes.declared(table) : shapes.known(table);
  const generated = rules.generated ?? (transient ? transients.get(table) : shapes.shape(table))?.generated;
  const assigned =
    relation && mode !== "delete"
      ? assign(
          rules,
          relation.columns,
          known,
          fixed,
          transient === true,
          generated,
          (source) => at(tables, source).name,
          step.statement?.sql.script.insertsFillAll,
        )
      : undefined;
  if (assigned?.mismatch) edges.note(place, mismatch(`${assigned.mismatch} in ${at(tables, table).name}`));
  const typed = transient ? undefined : mode === "create" ? rules.fields : shapes.fields(table);
  const columns = (assigned?.columns ?? []).map((column) => {
    const wanted = typed && pathsBelow(typed, column.name);
    return wanted?.length ? storedAs(column, wanted, shapes.fields) : column;
  });
  const names = assigned ? columns.map((column) => column.name) : (rules.columns ?? []);

  if (transient) {
    const written =
      mode === "declare"
        ? { columns: declaredColumns(names, rules.generated, place), usage: newUsage() }
        : { columns: withTags(columns, at(tables, table)), usage };
    const after = mode === "alter" && held ? afterAlter(held, rules.alter ?? {}) : afterWrite(held, mode, written);
    transients.set(table, { relation: after, unreadSince: step, generated });
  } else if (mode === "alter" && relation) edges.record(table, columns, usagesBehind(usage), place);
  else if (mode === "alter") shapes.change(table, { mode, ...rules.alter, fields: rules.fields }, place);
  else if (mode === "declare") {
    shapes.change(table, { mode, names, generated: rules.generated, fields: rules.fields }, place);
    edges.record(table, [], [], place);
  } else {
    const defines = rules.widens || (mode === "create" && !(known && names.includes(STAR)));
    if (defines && columns.length > 0) shapes.create(table, columns, rules, place);
    // A file that is only a SELECT may never be stored.
    const twice = mode === "create" && (rules.query || rules.type) ? repeatedName(names) : undefined;
    if (twice !== undefined) {
      const gap = mismatch(`the query gives ${at(tables, table).name} two columns named ${twice}`);
      edges.note(place, step.statement?.sql.script.renamesDuplicates ? { ...gap, mismatch: undefined } : gap);
    }
    for (const column of rules.needs ?? []) {
      if (names.includes(column)) shapes.nameColumn(table, column);
      else if (!names.includes(STAR))
        tracing.missingColumns.push({ ...place, column, tables: [table], assumed: true, isChecked: true });
    }
    edges.record(table, columns, usagesBehind(usage), place);
    const named = rules.columns ?? (mode === "update" && !selectsStar(rules) ? names : []);
    for (const column of known && mode !== "create" ? named.filter((name) => !known.includes(name)) : []) {
      const reason = `${at(tables, table).name} has no column ${column}`;
      edges.note(place, { ...gapOf("unknown-columns", reason, at(tables, table).name), unlisted: [] });
      tracing.missingColumns.push({ ...place, column, tables: [table], reason });
      shapes.forget(table, column);
    }
  }
}

function repeatedName(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => name !== STAR && !hasToken(name) && seen.size === seen.add(name).size);
}

/** `SET *` may add columns to its target, where a column that is named must be there already. */
function selectsStar({ query }: Rules): boolean {
  return query?.kind !== "select" || query.outputs.some((output) => "star" in output);
}
