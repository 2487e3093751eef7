import type { Output, Projection, Source } from "../../model/query.ts";
import { readArgument, readArgumentTail } from "../expressions/calls.ts";
import { readKeyOf, stringAt, valueStart } from "../expressions/structure.ts";
import { type Carrier, Terms } from "../expressions/terms.ts";
import { hashOf, mix } from "../fingerprint.ts";
import { AFTER_TABLE, words } from "../keywords.ts";
import { isBareAlias, readColumnList, readDottedName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readAlias } from "../queries/outputs.ts";
import { type DocumentPath, valueAt } from "./document-columns.ts";
import { FIXED_COLUMNS, GENERATORS, MAY_HAVE_MORE } from "./known-functions.ts";
import { readStructRows } from "./struct-rows.ts";
import { lateralSource } from "./unnest.ts";

/** A call of a function that makes rows. */
export interface Generator {
  name: string;
  /** The whole call. */
  value: Output;
  /** Each argument's columns, with the text of the whole call. */
  arguments: Output[];
  /** The call as the value of its elements, which keep their fields. Absent where the rows are not elements. */
  element?: Output;
  /** The call as the part of a JSON document from which its listed columns are taken, and where each is in that. */
  document?: Output;
  paths?: ReadonlyMap<string, DocumentPath>;
  /** The keys that `json_tuple` lists, one for each column. */
  keys?: (string | undefined)[];
}

const GIVE_ELEMENTS = words(`
  unnest explode explode_outer posexplode posexplode_outer inline inline_outer flatten json_array_elements
  jsonb_array_elements variant_explode variant_explode_outer`);

/** Each of their columns is a key of their first argument. */
const SPLIT_DOCUMENTS = /^(?:openjson|json_tuple|jsonb?_to_record(?:set)?)$/;

export function readGenerator(p: Parser): Generator {
  const mark = p.enter();
  const all = new Terms(p);
  const isOfVariable = p.word.startsWith("@");
  if (isOfVariable) p.next(2);
  const path = readDottedName(p);
  const name = path.at(-1) ?? "";
  // T-SQL's `doc.nodes('/a')` is a method of a column.
  if (name === "nodes" && path.length > 1) all.refs.push(path.slice(0, -1));
  const parts: [Terms, number, readonly Carrier[]][] = [];
  const keys: (string | undefined)[] = [];
  let isNested = false;
  let fingerprint = hashOf(name);
  p.expect("(");
  while (!p.is(")")) {
    const terms = new Terms(p);
    const first = valueStart(p);
    const label = first > p.at ? p.word : "";
    const value = readArgument(p, terms, name, parts.length);
    const carriers = terms.carriersIn(first, p.at);
    if (name === "json_tuple" && parts.length > 0) keys.push(p.at === first + 1 ? stringAt(p, first) : undefined);
    const [input] = parts;
    // Snowflake's `FLATTEN(input => doc, path => 'a', recursive => true)`, and `OPENJSON(doc, '$.a')`
    if (
      (name === "flatten" || name === "openjson") &&
      input &&
      (label === "path" || (label === "" && parts.length === 1))
    )
      input[2] = p.at === first + 1 ? readKeyOf(p, input[0], input[2], first) : [];
    isNested ||= label === "recursive" || (label === "path" && !input);
    const argument = mix(value, readArgumentTail(p, terms));
    parts.push([terms, argument, carriers]);
    fingerprint = mix(fingerprint, argument);
    if (!p.take(",")) break;
  }
  p.expect(")");
  p.leave(mark);
  const text = p.textFrom(all.first);
  const outputs = parts.map(([terms, argument, carriers]) => ({
    ...terms.computed(text, mix(hashOf(name), argument), name === "unnest" ? carriers : undefined),
    line: all.line,
  }));
  for (const output of outputs) all.add(output);
  const element = GIVE_ELEMENTS.has(name) && !isNested ? all.computed(text, fingerprint, parts[0]?.[2]) : undefined;
  const document = SPLIT_DOCUMENTS.test(name) ? all.computed(text, fingerprint, parts[0]?.[2]) : undefined;
  return { name, value: all.computed(text, fingerprint), arguments: outputs, element, document, keys };
}

/** The generator's columns: those named, else those that it is known to have, else a star. */
export function columnsOf(p: Parser, generator: Generator, names: string[] | undefined): Projection[] {
  const { name, value, element } = generator;
  const fields = element && name !== "flatten" ? ({ value: element, fields: true } as const) : { value };
  const fixed = FIXED_COLUMNS.get(name) ?? numberedColumns(generator);
  const keepsRest = !MAY_HAVE_MORE.has(name) && name !== "openjson";
  const all = names && fixed && keepsRest ? [...names, ...fixed.slice(names.length)] : (names ?? fixed);
  if (all === undefined) return [{ star: true, line: value.line, ...fields }];
  p.expand(all.length * (value.refs.length + 1));
  const outputs: Projection[] = all.map((column, index) => ({
    ...(element && index === elementColumn(name, all)
      ? element
      : (listedValue(generator, column, index) ?? columnValue(generator, index, all.length))),
    name: column,
  }));
  if (names === undefined && MAY_HAVE_MORE.has(name))
    outputs.push({ star: true, line: value.line, ...fields, lastResort: true });
  if (names === undefined && name.includes("explode") && MAY_HAVE_MORE.has(name))
    outputs.push({ star: true, line: value.line, value, lastResort: true, pattern: "^(?:key|value)$" });
  return outputs;
}

function listedValue({ name, document, paths, keys }: Generator, column: string, index: number): Output | undefined {
  const key = name.includes("_to_record") ? column : keys?.[index];
  const path = key === undefined ? paths?.get(column) : { field: key.toLowerCase(), exact: true };
  return document && path && valueAt(document, path);
}

/** Which of a generator's columns is the element. A map's entries and a struct's fields have none. */
function elementColumn(name: string, columns: readonly string[]): number {
  if (name === "flatten" || name.startsWith("variant_")) return columns.indexOf("value");
  const position = name.startsWith("pos") ? 1 : 0;
  return columns.length === position + 1 && !name.startsWith("inline") ? position : -1;
}

function numberedColumns({ name, arguments: [rows, ...values], value }: Generator): string[] | undefined {
  if (name === "json_tuple" || name === "parse_url_tuple") return values.map((_, index) => `c${index}`);
  const count = name === "stack" && rows ? Number(/\(\s*(\d+)/.exec(value.text ?? "")?.[1]) : 0;
  return count > 0 ? Array.from({ length: Math.ceil(values.length / count) }, (_, index) => `col${index}`) : undefined;
}

function columnValue({ name, value, arguments: parts }: Generator, index: number, count: number): Output {
  if (name === "unnest" && parts.length > 1 && count >= parts.length && count <= parts.length + 1)
    return parts[index] ?? value;
  if (name !== "stack") return value;
  // `stack(2, a, b, c, d)` lays its values out row by row.
  const own = parts.slice(1).filter((_, position) => position % count === index);
  const subqueries = own.flatMap((part) => part.subqueries ?? []);
  const { subqueries: _, subqueriesWithin: _around, ...rest } = value;
  const within = own.flatMap((part) => part.refs.map((_, ref) => part.within?.[ref] ?? ""));
  return { ...rest, refs: own.flatMap((part) => part.refs), within, ...(subqueries.length > 0 && { subqueries }) };
}

/** `LATERAL VIEW OUTER explode(items) i AS item` */
export function readLateralView(p: Parser): Source {
  const line = p.line();
  p.next(2);
  p.take("outer");
  const generator = readStructRows(p) ?? readGenerator(p);
  const alias = isBareAlias(p, AFTER_TABLE) ? p.name() : undefined;
  let names: string[] | undefined;
  if (p.take("as") || isBareAlias(p, AFTER_TABLE)) {
    if (p.is("(")) names = readColumnList(p);
    else {
      names = [p.name()];
      while (p.is(",") && p.peek(2) !== "." && p.take(",")) names.push(p.name());
    }
  }
  if ("kind" in generator)
    return { ...generator, ...(alias !== undefined && { alias }), ...(names && { columns: names }) };
  return lateralSource(columnsOf(p, generator, names), line, alias);
}

export function startsGenerator(p: Parser): boolean {
  return p.peek() === "(" && GENERATORS.has(p.word);
}

/** In a select list: `posexplode(items) AS (position, item)`. */
export function generatorOutputs(p: Parser): Projection[] {
  const generator = readGenerator(p);
  if (p.peek() === "(" && p.take("as")) return columnsOf(p, generator, readColumnList(p));
  const alias = readAlias(p);
  return columnsOf(p, generator, alias === undefined ? undefined : [alias]);
}
