/** Variables that hold rows: `r.total`, `rows(i)`, and a trigger's NEW and OLD. */
import type { Output, Query, Select } from "../../model/query.ts";
import { constantOutput, qualifierOf, querySource, selectOf } from "../lowering.ts";
import { readColumnList } from "../names.ts";
import type { Parser } from "../parser.ts";
import { recordsOfPackage } from "../routines/packages.ts";
import { targetOf } from "../writes/target.ts";
import { noteReadInLoops } from "./loops.ts";
import { skipStatement } from "./skipping.ts";
import { heldValue, type Variable } from "./variables.ts";

/** `TYPE t IS RECORD (a int, b int)` and `TYPE ts IS TABLE OF t` */
export function readTypeDeclaration(p: Parser): void {
  const name = p.peek();
  const { records } = p.block;
  p.next(3);
  if (p.take("record")) records.set(name, readColumnList(p));
  const first = p.at;
  skipStatement(p);
  const said = p.tokens.words.slice(first, p.at);
  const element = said[said.indexOf("of") + 1] ?? "";
  if (said.includes("rowtype") || records.has(element)) records.set(name, records.get(element));
}

/** Just after the type of the variable `name`. */
export function noteRecordType(p: Parser, name: string): void {
  const type = p.peek(-1);
  const { records } = p.block;
  const isOfPackage = p.syntax.fieldsNeedAlias && p.peek(-2) === "." && !p.block.qualifiers.has(p.peek(-3));
  const types = (isOfPackage && recordsOfPackage(p, p.peek(-3))) || records;
  if (types.has(type) || /^(?:record|rowtype|resultset)$/.test(type)) records.set(name, types.get(type));
}

/** The fields of a record that have been assigned on their own. Each is a variable named `r.field`. */
export function assignedFields(p: Pick<Parser, "block">, record: string): [string, Variable][] {
  const prefix = `${record}.`;
  if (!p.block.variables.get(record)?.hasFields) return [];
  return [...p.block.variables].flatMap(([name, variable]): [string, Variable][] =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), variable]] : [],
  );
}

/** A record as a query, and whether its columns are in no order of their own. Nothing, if nothing filled it. */
function recordRows(p: Parser, record: string): { query: Query; byName?: true } | undefined {
  const line = p.line();
  noteReadInLoops(p.block, record);
  const holders = p.block.variables.get(record)?.holders ?? [];
  const fields = assignedFields(p, record).map(([name, field]): Output => {
    const subqueries = field.holders.map((holder) => heldValue(holder, undefined, line));
    return { ...constantOutput(name, `${record}.${name}`, line), ...(subqueries.length > 0 && { subqueries }) };
  });
  const [first, ...others] = holders.map((holder) => heldValue(holder, undefined, line));
  if (first === undefined) {
    const order = p.block.records.get(record);
    if (fields.length === 0) return undefined;
    if (order === undefined) return { query: selectOf([], fields), byName: true };
    const outputs = order.map(
      (name) => fields.find((field) => field.name === name) ?? constantOutput(name, "NULL", line),
    );
    return { query: selectOf([], outputs) };
  }
  const rows: Query = others.length > 0 ? { kind: "set", branches: [first, ...others] } : first;
  return {
    query: fields.length > 0 ? selectOf([querySource(rows, line)], [{ star: true, line, replace: fields }]) : rows,
  };
}

/** `r`, `rows(i)` or `(r.*)`, where it is all that VALUES or `SET ROW =` has. */
export function readWholeRecord(p: Parser): ReturnType<typeof recordRows> {
  const isStar = p.is("(") && p.peek(2) === "." && p.peek(3) === "*" && p.peek(4) === ")";
  const name = isStar ? p.peek() : p.word;
  const end = isStar ? p.at + 5 : p.peek() === "(" ? p.after(p.at + 1) : p.at + 1;
  const rows = /^[.,]$/.test(p.wordAt(end)) ? undefined : recordRows(p, name);
  if (rows) p.moveTo(end);
  return rows;
}

/** `SELECT new.*` reads the record as it would a source. */
export function addRecordSources(p: Parser, select: Select): void {
  for (const output of select.outputs) {
    const name = "star" in output && output.of?.length === 1 ? output.of[0] : undefined;
    if (name === undefined || select.from.some((source) => qualifierOf(source) === name)) continue;
    const rows = recordRows(p, name);
    if (rows) select.from.push({ ...querySource(rows.query, output.line), alias: name });
  }
}

/** In a trigger, `NEW.slug := …` writes its table. Says whether `variable` is such a field. */
export function writeTriggerRow(p: Parser, variable: string, value: Output): boolean {
  const [row = "", column] = variable.split(".");
  const name = p.block.triggerRows.get(row);
  if (name === undefined || column === undefined) return false;
  const query = selectOf([], [{ ...value, refs: [], text: value.text ?? value.refs[0]?.join("."), name: column }]);
  p.write({ ...targetOf(p, { name, line: value.line }, "update"), byName: true, query });
  return true;
}
