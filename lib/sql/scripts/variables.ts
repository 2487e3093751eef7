import type { Output, Query, Select } from "../../model/query.ts";
import { readOutput } from "../expressions/expression.ts";
import { readsTables, type Terms } from "../expressions/terms.ts";
import { hashOf, SUBQUERY } from "../fingerprint.ts";
import { columnOutput, selectAll, selectOf, tableSource } from "../lowering.ts";
import type { Parser } from "../parser.ts";
import { readQuery, startsSubquery } from "../queries/query.ts";
import { noteRead } from "../routines/shared-variables.ts";
import { Kind } from "../tokens.ts";
import type { Block } from "./block.ts";
import type { DeclaredCursor } from "./cursors.ts";
import { readKnownText } from "./known-text.ts";
import { noteReadInLoops } from "./loops.ts";
import { assignedFields, writeTriggerRow } from "./records.ts";

/** Where a value is kept: a temporary table's column, or with no column its whole row. */
export interface Holder {
  table: string;
  column?: string;
}

/** A declared variable, parameter, record or cursor. */
export interface Variable {
  holders: Holder[];
  /** Its value, where that is surely one string. */
  text?: string;
  assigned?: boolean;
  /** Some of its fields have been assigned on their own. */
  hasFields?: true;
  cursor?: DeclaredCursor;
  isOpen?: true;
  /** Of a package's variable, up to two of the routines that have read it. */
  readers?: Block[];
}

const MAX_HOLDERS = 8;

/** A holder that is no table, but a source of the query around: the arguments of a table function. */
export const OUTER_ROW = "<arguments>";

export function declareVariable(p: Parser, name: string, ...holders: Holder[]): void {
  const hasFields = p.block.variables.get(name)?.hasFields;
  p.block.variables.set(name, { holders, assigned: holders.length > 0, hasFields });
}

export function heldValue({ table, column }: Holder, field: string | undefined, line: number): Select {
  if (table === OUTER_ROW) return selectOf([], [columnOutput([table, column ?? ""], line)]);
  const source = tableSource({ name: table, line });
  const name = column ?? field;
  return name === undefined ? selectAll(source) : selectOf([source], [columnOutput([name], line)]);
}

/** If `path` starts with a variable: adds what was assigned to it as subqueries, and gives its fingerprint. */
export function useVariable(p: Parser, terms: Terms, path: string[]): number | undefined {
  const [name = "", field] = path;
  noteReadInLoops(p.block, name);
  const own = field === undefined ? undefined : p.block.variables.get(`${name}.${field}`);
  if (own) return addHeld(p, terms, name, own.holders, undefined);
  if (field !== undefined && isQualifiedVariable(p, path)) return useVariable(p, terms, path.slice(1));
  const variable = p.block.variables.get(name);
  // In `v.x`, `v` is more likely a table's alias unless the variable is known to hold rows.
  if (variable === undefined) return undefined;
  noteRead(p, name, variable);
  if (field !== undefined && p.queryDepth > 0 && variable.holders.length === 0 && !p.block.records.has(name))
    return undefined;
  if (p.queryDepth > 0 && variable.holders.length === 0 && field !== undefined && /^(?:new|old)$/.test(name))
    p.untraced(
      "missing-code",
      `${name.toUpperCase()} is a row of whichever table has this trigger, and no file ties it to one`,
    );
  const fields = field === undefined ? assignedFields(p, name).flatMap(([, { holders }]) => holders) : [];
  return addHeld(p, terms, name, [...variable.holders, ...fields], field);
}

function addHeld(p: Parser, terms: Terms, name: string, holders: Holder[], field: string | undefined): number {
  terms.addHeld(
    holders.map((holder) => heldValue(holder, field, p.line())),
    p.at,
  );
  return holders.length > 0 ? SUBQUERY : hashOf(name);
}

/** `session.best`, `system.session.best`, `load_day.total` */
function isQualifiedVariable({ block }: Parser, [first = "", second = "", third]: string[]): boolean {
  if (first === "system" && second === "session") return block.variables.has(third ?? "");
  return block.qualifiers.has(first) && block.variables.has(second) && !block.variables.has(first);
}

/** A bare name in a query, which only the tracer can tell from a column. */
export function useVariableOrColumn(p: Parser, terms: Terms, name: string): number | undefined {
  const variable = p.block.variables.get(name);
  if (variable === undefined || variable.cursor) return undefined;
  noteRead(p, name, variable);
  noteReadInLoops(p.block, name);
  const { holders } = variable;
  const values = holders.map((holder) => heldValue(holder, undefined, p.line()));
  for (const value of values.length > 0 ? values : [selectOf([], [])]) terms.addSubquery({ ...value, variable: name });
  terms.name = name;
  return holders.length > 0 ? SUBQUERY : hashOf(name);
}

/** Keeps a query's rows in a new temporary table, and gives its name. */
export function holdRows(p: Parser, label: string, query: Query, columns?: string[]): string {
  const name = `@${label.replace(/^@|\./g, "")}#${++p.reading.assignments}`;
  p.write({ name, line: p.statement.line, mode: "create", temporary: true, ...(columns && { columns }), query });
  return name;
}

/** The same in a statement of its own, before this one and before what this one calls. */
export function holdApart(p: Parser, query: Query): string {
  const { line } = p.statement;
  const name = `@argument#${++p.reading.assignments}`;
  p.keep({ line, writes: [{ name, line, mode: "create", temporary: true, query }] });
  return name;
}

/** Sets a variable to what an OUT parameter holds. */
export function assignHolders(p: Parser, name: string, { holders, text }: Variable, keepsOld: boolean): void {
  const before = startAssignment(p, name);
  const earlier = p.block.branched || keepsOld ? before : [];
  declareVariable(p, name, ...new Set([...earlier, ...holders]));
  if (text !== undefined && !p.block.branched && !keepsOld)
    p.block.variables.set(name, { holders, text, assigned: true });
}

/** `SELECT a, b INTO x, y`. One name for several columns is a record. */
export function assignVariables(p: Parser, names: string[], query: Query): void {
  const [name = ""] = names;
  const [only, second] = query.kind === "select" ? query.outputs : [];
  const isRecord =
    names.length === 1 &&
    !name.includes(".") &&
    (only === undefined || second !== undefined || "star" in only || p.block.records.has(name));
  const columns = names.map((variable) => variable.replace(/^@/, "").replace(".", " "));
  const table = holdRows(p, name, query, isRecord ? p.block.records.get(name) : columns);
  for (const [index, variable] of names.entries()) {
    const holder = isRecord ? { table } : { table, column: columns[index] ?? "" };
    const { line } = p.statement;
    if (!p.block.triggerRows.has(variable.split(".")[0] ?? "")) bind(p, variable, holder);
    else {
      p.flushStatement();
      const subqueries = [heldValue(holder, undefined, line)];
      writeTriggerRow(p, variable, { line, refs: [], text: variable, fingerprint: SUBQUERY, subqueries });
    }
  }
}

/** What a variable holds as an assignment to it starts. A field has that of its record till then. */
function startAssignment(p: Parser, name: string): Holder[] {
  const { variables } = p.block;
  const [record = "", field] = name.split(".");
  const whole = variables.get(record) ?? { holders: [] };
  if (field === undefined) {
    if (!p.block.branched) for (const [own] of assignedFields(p, name)) variables.delete(`${name}.${own}`);
    return whole.holders;
  }
  variables.set(record, { ...whole, hasFields: true });
  return variables.get(name)?.holders ?? whole.holders.map((holder) => ({ column: field, ...holder }));
}

function bind(p: Parser, name: string, holder: Holder): void {
  const before = startAssignment(p, name);
  const earlier = p.block.branched ? before : [];
  // In a branch, a record that is filled again may still have the fields that were set.
  for (const [field, { holders }] of assignedFields(p, name))
    declareVariable(p, `${name}.${field}`, ...holders.slice(-MAX_HOLDERS), { column: field, ...holder });
  if (earlier.length < MAX_HOLDERS) {
    declareVariable(p, name, ...earlier, holder);
    return;
  }
  const branches = earlier.map((held) => heldValue(held, undefined, p.statement.line));
  const merged = holdRows(
    p,
    name,
    { kind: "set", branches },
    holder.column === undefined ? undefined : [holder.column],
  );
  declareVariable(p, name, { ...holder, table: merged }, holder);
}

/** The expression after `name =`. With `keepsOld`, it is added to the variable. */
export function readAssignedValue(p: Parser, name: string, keepsOld = false): void {
  if (p.block.records.has(name) && startsSubquery(p, p.at) && !keepsOld) {
    assignVariables(p, [name], readQuery(p));
    return;
  }
  const first = p.at;
  const before = keepsOld ? p.block.variables.get(name)?.text : "";
  const text = before === undefined ? undefined : readKnownText(p, before);
  const textEnd = p.at;
  p.moveTo(first);
  const value = readOutput(p);
  if (!writeTriggerRow(p, name, value)) assignValue(p, name, value, textEnd === p.at ? text : undefined, keepsOld);
}

/** `text` is the value, where that is a known string. */
export function assignValue(p: Parser, name: string, value: Output, text?: string, keepsOld = false): void {
  const { block } = p;
  const old = block.variables.get(name);
  if (readsTables(value)) {
    const [row, second] = value.subqueries ?? [];
    // `r := other` and `rows(i) := r`
    const isRow = row && !second && block.records.has(name) && /^[\w$#]+(?:\(.*\))?$/.test(value.text ?? "");
    const { branched } = block;
    block.branched ||= keepsOld;
    assignVariables(p, [name], isRow ? row : selectOf([], [{ ...value, refs: [] }]));
    block.branched = branched;
    p.flushStatement();
  } else {
    const before = keepsOld ? (old?.holders ?? []) : startAssignment(p, name);
    const holders = keepsOld || block.branched ? before : [];
    const isSure = holders.length === 0 && !(block.branched && old?.assigned);
    block.variables.set(name, { holders, assigned: true, hasFields: old?.hasFields, ...(isSure && { text }) });
  }
}

/** A condition or a returned value: only the tables that it reads matter. Gives the table that holds it, if any. */
export function noteReads(p: Parser, value: Output): string | undefined {
  return readsTables(value) ? holdRows(p, "value", selectOf([], [{ ...value, refs: [], name: "value" }])) : undefined;
}

export function readVariableName(p: Parser): string {
  if (p.take(":") && p.peek() !== ".") p.block.bindVariables.add(p.word);
  if (p.kind !== Kind.Variable) {
    const parts = [p.name()];
    // `rows(i).total` is that field of any of the rows.
    while (p.is(".") || (p.is("(") && p.wordAt(p.after(p.at)) === ".")) {
      p.skipParentheses();
      p.next();
      parts.push(p.name());
    }
    return (isQualifiedVariable(p, parts) ? parts.slice(1, 3) : parts.slice(0, 2)).join(".");
  }
  p.next();
  return p.peek(-1);
}

export function readVariableNames(p: Parser): string[] {
  const names = [readVariableName(p)];
  while (p.take(",")) names.push(readVariableName(p));
  return names;
}
