import { lastPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import type { Query } from "../../model/query.ts";
import type { DeclaredRoutine } from "../../model/routine.ts";
import { selectAll, tableSource } from "../lowering.ts";
import { readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { assignedFields } from "../scripts/records.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { assignHolders, assignVariables, noteReads, readVariableNames } from "../scripts/variables.ts";
import { type Argument, bound, passesRows, readProcedureArguments } from "./arguments.ts";
import { resultOf, unionOf } from "./functions.ts";
import { type Invocation, invoke, isSought, noteGaps } from "./invoke.ts";
import { findRoutines, fitting } from "./lookup.ts";
import { movesNoRows, readExtendedProperty } from "./metadata.ts";
import { argumentsOf } from "./parameters.ts";

/** From a procedure's name on. With `wantsRows`, it gives the rows that the procedure returns, where they are known. */
export function readProcedureCall(p: Parser, verb: string, wantsRows = false): Query | undefined {
  const first = p.at;
  const { name, parts } = readTableName(p);
  const written = p.textFrom(first);
  const argumentsAt = p.at;
  if (/sp_(?:add|update)extendedproperty$/.test(name)) readExtendedProperty(p);
  skipStatement(p);
  // `rows.extend` is a method of a collection.
  if ((movesNoRows(name) && !wantsRows) || (parts.length > 1 && p.block.variables.has(parts[0] ?? "")))
    return undefined;

  const end = p.at;
  const routines = findRoutines(p, name, "procedure", passesRows(p, argumentsAt, end));
  if (routines.length === 0) {
    p.untraced("missing-code", `${verb} ${written} may move data, and its definition was not found`, written);
    return undefined;
  }
  p.moveTo(argumentsAt);
  const given = readProcedureArguments(p);
  const into = p.take("into") ? readVariableNames(p) : p.block.awaitingResult;
  p.block.awaitingResult = undefined;
  p.moveTo(end);

  const fits = fitting(routines, given.length);
  const wanted = fits.filter((routine) => wantsRows || into || mayGiveBack(p, routine, given));
  if (wanted.length === 0) for (const { value, variable } of given) if (!variable) noteReads(p, value);
  const binding = { arguments: wanted.length > 0 ? given.map((argument) => bound(p, argument)) : [] };
  const invocations = wanted.flatMap((routine) => invoke(p, routine, binding) ?? []);
  for (const [index, invocation] of invocations.entries()) setOutArguments(p, invocation, given, index > 0);
  if (!wantsRows && !into) return undefined;

  for (const invocation of invocations) noteGaps(p, invocation);
  const rows = unionOf(
    invocations.flatMap((invocation) =>
      wantsRows ? resultSetsOf(p, invocation) : (resultOf(p, invocation.frame) ?? []),
    ),
  );
  if (into && rows) assignVariables(p, into, rows);
  if (wantsRows && !rows) p.untraced("unsupported", `the rows that ${written} returns are not known`, written);
  return rows;
}

/** Whether the call can change what the caller reads next, or its own writes are wanted. */
function mayGiveBack(p: Parser, routine: DeclaredRoutine, given: readonly Argument[]): boolean {
  if (isSought(p, routine) || (routine.hasOutParameters && given.some(({ variable }) => variable !== undefined)))
    return true;
  const { routines, temporaryTables } = p.reading;
  const shared = [...temporaryTables].slice(-100).map(lastPart);
  if (p.syntax.variablesHideColumns) shared.push("@");
  const reached = [routine];
  const names = new Set<string>();
  for (const { text, calls = [], leavesTemporaries } of reached) {
    const lowered = shared.length > 0 ? text.toLowerCase() : "";
    if (leavesTemporaries || shared.some((name) => lowered.includes(name))) return true;
    for (const name of calls)
      if (!names.has(name) && names.add(name)) reached.push(...(routines.library?.named(name) ?? []));
  }
  return false;
}

function setOutArguments(p: Parser, { frame }: Invocation, given: readonly Argument[], keepsOld: boolean): void {
  const { block } = frame;
  for (const [{ name, isOut }, { variable }] of argumentsOf(frame, given)) {
    const value = block?.variables.get(name);
    if (!isOut || !block || !value || variable === undefined) continue;
    assignHolders(p, variable, value, keepsOld);
    for (const [field, own] of assignedFields({ block }, name)) assignHolders(p, `${variable}.${field}`, own, keepsOld);
  }
}

/** The bare SELECTs of a procedure, and of those that it calls, each now kept in a temporary table. */
function resultSetsOf(p: Parser, { statements }: Invocation): Query[] {
  return statements.flatMap((statement) => {
    const { query, line } = statement;
    if (query === undefined) return [];
    const name = `@rows#${++p.reading.assignments}`;
    statement.writes = [...(statement.writes ?? []), { name, line, mode: "create", temporary: true, query }];
    return selectAll(tableSource({ name, line: p.statement.line }));
  });
}

/** `EXECUTE FUNCTION f()`, at the end of a trigger on `table`. */
export function readTriggerCall(p: Parser, table: string, renamed: string[]): void {
  p.next(2);
  const { name } = readTableName(p);
  const routines = findRoutines(p, name, "procedure", true);
  if (routines.length === 0)
    p.untraced("missing-code", `a trigger on ${table} runs ${name}, whose definition was not found`, name);
  const trigger = { table: qualified(table, p.reading.namespace), renamed };
  for (const routine of routines) if (isSought(p, routine)) invoke(p, routine, { arguments: [], trigger });
  skipStatement(p);
}
