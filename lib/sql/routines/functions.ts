import { gapOf } from "../../model/gap.ts";
import { qualified } from "../../model/namespace.ts";
import type { Output, Query, Select, Source } from "../../model/query.ts";
import type { DeclaredRoutine, Routine } from "../../model/routine.ts";
import { assembleScript } from "../assemble.ts";
import { readCallClauses } from "../expressions/calls.ts";
import { Terms } from "../expressions/terms.ts";
import { hashOf, mix } from "../fingerprint.ts";
import { constantOutput, querySource, selectAll, selectOf, tableSource } from "../lowering.ts";
import { readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { moveToLine, renameTables } from "../renaming.ts";
import { heldValue, holdApart, OUTER_ROW } from "../scripts/variables.ts";
import { type Argument, bound, passesRows, readArguments } from "./arguments.ts";
import { isBuiltInFunction } from "./built-ins.ts";
import type { Binding, Frame } from "./frames.ts";
import { invoke, isSought, noteGaps } from "./invoke.ts";
import { findRoutines, fitting } from "./lookup.ts";

export function unionOf(queries: Query[]): Query | undefined {
  return queries.length > 1 ? { kind: "set", branches: queries } : queries[0];
}

/** What a routine returned: the values of its RETURNs, or else of its OUT parameters. */
export function resultOf(p: Parser, { results, resultColumns, parameters, block }: Frame): Query | undefined {
  const { line } = p.statement;
  const out = parameters.filter(({ isOut }) => isOut).map(({ name }) => name);
  const columns = resultColumns ?? (out.length > 0 ? out : undefined);
  const returned: Query[] = results.map((name) =>
    selectAll({ ...tableSource({ name, line }), ...(columns && { columns }) }),
  );
  const assigned = (columns ?? []).map((name): Output => {
    const subqueries = block?.variables.get(name)?.holders.map((holder) => heldValue(holder, undefined, line)) ?? [];
    return { ...constantOutput(name, name, line), ...(subqueries.length > 0 && { subqueries }) };
  });
  return unionOf(assigned.some(({ subqueries }) => subqueries) ? [...returned, selectOf([], assigned)] : returned);
}

/** The project's functions of that name. The cursor is after the name. */
function functionsNamed(p: Parser, name: string, kind: Routine["kind"] = "function"): DeclaredRoutine[] {
  const { routines } = p.reading;
  if (isBuiltInFunction(name) && !routines.redefines.has(name)) return [];
  return findRoutines(p, name, kind, !routines.library && p.is("(") && passesRows(p, p.at, p.after(p.at)));
}

/** If the project defines the function: takes its arguments, and adds them and what it returns to the sources. */
export function readFunctionCall(p: Parser, terms: Terms, name: string, callee: string): number | undefined {
  const routines = functionsNamed(p, name);
  if (routines.length === 0) return undefined;
  const given = p.is("(") ? readArguments(p, callee) : [];
  const before = [terms.refs.length, terms.subqueries?.length, terms.stars?.length] as const;
  for (const { value } of given) terms.add(value);
  for (const routine of fitting(routines, given.length)) {
    const result = callFunction(p, routine, given, false);
    if (result) terms.addSubquery(result);
  }
  terms.enclose(name, ...before);
  terms.name = undefined;
  return readCallClauses(
    p,
    terms,
    given.reduce((fingerprint, { value }) => mix(fingerprint, value.fingerprint ?? 0), hashOf(callee)),
  );
}

/** A scalar function's arguments are among its sources anyway, so they are bound only where its own writes are wanted. */
function callFunction(
  p: Parser,
  routine: DeclaredRoutine,
  given: readonly Argument[],
  bindsRows: boolean,
): Query | undefined {
  const { results } = p.reading.routines;
  const binds = bindsRows || isSought(p, routine);
  const texts = given.map(({ name, text, table }) => ({
    name,
    table,
    variable: { holders: [], text: routine.needsCaller && text },
  }));
  const key = JSON.stringify([routine.file, routine.name, routine.line, texts]);
  let invocation = binds ? undefined : results.get(key);
  if (invocation === undefined) {
    const values = binds
      ? given.map((argument) => (bindsRows ? bound(p, argument) : boundWithColumns(p, argument)))
      : texts;
    invocation = invoke(p, routine, { arguments: values });
    if (invocation && !binds) results.set(key, invocation);
  }
  if (invocation && !routine.hasLastingWrites) noteGaps(p, invocation);
  if (routine.readsShared && !invocation?.frame.block?.readsShared)
    p.untraced("unsupported", `${routine.name} reads a variable that its package fills elsewhere`, routine.name);
  return invocation && resultOf(p, invocation.frame);
}

/** `SELECT log_order(o.id) FROM orders o`: the argument is held once the FROM has been read. */
function boundWithColumns(p: Parser, argument: Argument): Binding["arguments"][number] {
  const { name, value } = argument;
  if (value.refs.length === 0 || p.queryDepth === 0) return bound(p, argument);
  const select = selectOf([], [{ ...value, name: "value" }]);
  const isPlain = p.queryDepth === 1 && p.wordAt(p.statementStart) !== "with" && p.selects === 1;
  const gap = gapOf("unsupported", `the columns that a caller passes as ${value.text} are not followed`);
  if (isPlain) p.awaitingSources.push(select);
  const table = holdApart(p, isPlain ? select : { kind: "opaque", line: value.line, from: [], gap });
  return { name, variable: { holders: [{ table, column: "value" }] } };
}

/** At a name in FROM: the rows of the table function, if the project defines it. */
export function readFunctionRows(p: Parser): Source | undefined {
  const first = p.at;
  const line = p.line();
  const { name } = readTableName(p);
  const routines = p.is("(") ? functionsNamed(p, name, p.syntax.stages ? "procedure" : "function") : [];
  if (routines.length === 0) {
    p.moveTo(first);
    return undefined;
  }
  const given = readArguments(p, name);
  const terms = new Terms(p);
  for (const { value } of given) terms.add({ line, refs: value.refs });
  const call = { ...terms.computed(p.textFrom(first), hashOf(name)), line };
  const results = fitting(routines, given.length).map((routine): Query => {
    const lateral = routine.isQuery && call.refs.length > 0 ? lateralRows(p, routine, given, line) : undefined;
    const rows = lateral ?? callFunction(p, routine, given, true);
    if (rows === undefined) {
      if (routine.language)
        p.untraced("unsupported", `the function ${name} is written in ${routine.language}`, routine.language);
      const gap = call.refs.length === 0 ? p.statement.untraced : undefined;
      return gap ? { kind: "opaque", line, from: [], gap } : selectOf([], [{ star: true, line, value: call }]);
    }
    if (lateral || call.refs.length === 0) return rows;
    // Its statements cannot see the row that is passed, so any of its columns may come from that.
    const value = { ...call, stars: [{ star: true as const, line }] };
    return selectOf([querySource(rows, line)], [{ star: true, line, value, each: true }]);
  });
  p.wrap();
  return {
    kind: "query",
    query: unionOf(results) ?? selectOf([], []),
    line,
    lateral: true,
    alias: name.split(".").at(-1),
  };
}

/** `APPLY f(t.k)`, where `f` is one query: that query, beside a source that has a column for each argument. */
function lateralRows(
  p: Parser,
  routine: DeclaredRoutine,
  given: readonly Argument[],
  line: number,
): Select | undefined {
  const values = given.map(({ name, text, table }, position) => ({
    name,
    table,
    variable: { holders: [{ table: OUTER_ROW, column: `${position}` }], text },
  }));
  const invocation = invoke(p, routine, { arguments: values });
  const [result] = invocation?.frame.results ?? [];
  const statement = invocation?.statements.find(({ writes }) => writes?.some(({ name }) => name === result));
  const query = statement?.writes?.at(-1)?.query;
  if (!invocation || !statement || !query) return undefined;
  noteGaps(p, invocation);
  assembleScript([statement], []);
  renameTables(statement, (name) => (/^[@#]/.test(name) ? name : qualified(name, routine.namespace)));
  moveToLine(query, line);
  statement.writes = statement.writes?.slice(0, -1);
  const passed = selectOf(
    [],
    given.map(({ value }, position) => ({ ...value, name: `${position}` })),
  );
  const columns = invocation.frame.resultColumns;
  const rows: Source = { kind: "query", query, line, lateral: true, alias: "<rows>", ...(columns && { columns }) };
  return selectOf(
    [{ kind: "query", query: passed, line, lateral: true, alias: OUTER_ROW }, rows],
    [{ star: true, line, of: ["<rows>"] }],
  );
}
