import { gapOf } from "../../model/gap.ts";
import type { Output, Projection, QuerySource, Source } from "../../model/query.ts";
import { readExpression } from "../expressions/expression.ts";
import { Terms } from "../expressions/terms.ts";
import { hashOf } from "../fingerprint.ts";
import { querySource, selectAll, selectOf, tableSource } from "../lowering.ts";
import { nameFromText, pathName, readColumnList, readTableAlias, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readFunctionRows } from "../routines/functions.ts";
import { fieldsInText } from "../schema-text.ts";
import { readKnownText } from "../scripts/known-text.ts";
import { Kind } from "../tokens.ts";
import { documentPaths } from "./document-columns.ts";
import { columnsOf, type Generator, readGenerator } from "./generators.ts";
import {
  DOCUMENT_TABLES,
  FILE_READERS,
  FIXED_COLUMNS,
  ONE_COLUMN,
  OPEN_COLUMNS,
  TABLE_READERS,
  WINDOWING,
} from "./known-functions.ts";
import { readSourceAlias } from "./sources.ts";
import { readStructRows } from "./struct-rows.ts";
import { readTableOperator } from "./table-operators.ts";
import { elementSource, lateralSource, readOffsetName } from "./unnest.ts";

export function startsTableFunction(p: Parser): boolean {
  if (p.word === "rows" && p.peek() === "from") return p.peek(2) === "(";
  if ((!p.isName() && !(p.kind === Kind.Variable && p.peek() === ".")) || p.word === "identifier") return false;
  let offset = 1;
  while (p.peek(offset) === "." && p.isName(offset + 1)) offset += 2;
  return (
    p.peek(offset) === "(" &&
    p.peek(offset + 1) !== "nolock" &&
    (p.touches(offset) || p.peek(offset + 1) !== "select" || p.word === "unnest")
  );
}

/** A table function and its alias, inside `TABLE(…)` or not. */
export function readTableFunction(p: Parser): Source {
  const isWrapped = p.is("table") && p.take("table") && p.take("(");
  const closeWrapper = (): void => (isWrapped ? p.expect(")") : undefined);
  const source =
    readStoredRows(p) ??
    readStructRows(p) ??
    readTableOperator(p) ??
    (isBuiltIn(p.word) || !startsTableFunction(p) || p.is("rows") ? undefined : readFunctionRows(p));
  if (source) {
    closeWrapper();
    if (p.takeAll("with", "ordinality"))
      p.untraced("unsupported", "the ordinality of a function of the project is not traced");
    readSourceAlias(p, source);
    return source;
  }
  if (p.takeAll("rows", "from")) return readRowsFrom(p);
  if (isWrapped && !startsTableFunction(p)) {
    // Oracle's `TABLE(t.nested)`
    const terms = new Terms(p);
    const fingerprint = readExpression(p, terms);
    const array = terms.computed(p.textFrom(terms.first), fingerprint, terms.carriersIn(terms.first, p.at));
    closeWrapper();
    return elementSource(array, readTableAlias(p), undefined);
  }
  const { generator, listed } = DOCUMENT_TABLES.has(p.word)
    ? readDocumentTable(p)
    : { generator: readGenerator(p), listed: undefined };
  if (p.take("over")) p.skipParentheses();
  closeWrapper();
  p.takeAll("(", "+", ")");
  return generatedSource(p, generator, listed);
}

/** Functions that only name where the rows are kept. */
function readStoredRows(p: Parser): Source | undefined {
  const line = p.line();
  const name = p.word;
  const end = p.after(p.at + 1);
  if (p.peek() !== "(") return undefined;
  if (WINDOWING.has(name)) return readWindowing(p);
  const isFile = FILE_READERS.has(name) || (name === "openrowset" && p.peek(2) === "bulk");
  if (!isFile && !TABLE_READERS.has(name)) return undefined;

  const start = p.at;
  p.next(2);
  if (p.peek() === "=>" || p.peek() === ":=") p.next(2);
  if (p.is("bulk") || p.is("changes") || p.is("version") || p.is("table")) p.next();
  const isList = p.take("[") || p.take("(");
  const tables: Source[] = [];
  while (p.kind === Kind.String && p.peekKind() !== Kind.Operator) {
    tables.push(tableSource(isFile ? pathName(p.string(), line) : nameFromText(p.string(), line)));
    if (!isList || !p.take(",")) break;
  }
  if (tables.length === 0 && !isFile && p.block.variables.has(p.word)) {
    const name = p.word;
    const text = readKnownText(p);
    const gap = gapOf("run-time", `the table that ${name} names is known only at run time`, name);
    tables.push(
      text === undefined
        ? querySource({ kind: "opaque", line, from: [], gap }, line)
        : tableSource(nameFromText(text, line)),
    );
  }
  if (tables.length === 0 && (isFile ? p.word.startsWith("@") && p.syntax.stages : p.isName()))
    tables.push(tableSource(readTableName(p)));
  const [first, second] = tables;
  const described = first && name === "read_files" ? readFileColumns(p, end) : undefined;
  p.moveTo(first ? end : start);
  if (first && described) return querySource(selectOf([first], described), line);
  if (first && p.is("with") && p.peek() === "(") p.moveTo(p.after(p.at + 1));
  return second ? querySource({ kind: "set", branches: tables.map(selectAll), byName: true }, line) : first;
}

/** `schema => 'id INT'` lists all the files' columns, and `schemaHints` some. */
function readFileColumns(p: Parser, end: number): Projection[] | undefined {
  const line = p.line();
  while (p.at < end && !(/^schema(hints)?$/.test(p.word) && p.peek() === "=>" && p.peekKind(2) === Kind.String))
    p.next();
  if (p.at >= end) return undefined;
  const isHint = p.word !== "schema";
  p.next(2);
  const names = new Set(fieldsInText(p.string(), 0)?.fields?.map(({ name }) => name.toLowerCase()));
  const columns = [...names].map((name): Output => ({ line, refs: [[name]], name }));
  if (columns.length === 0) return undefined;
  const hidden = ["_metadata", "_rescued_data"].map(
    (name): Projection => ({
      star: true,
      line,
      pattern: `^${name}$`,
      lastResort: true,
      value: { line, refs: [[name]] },
    }),
  );
  return isHint ? [{ star: true, line, replace: columns }] : [...columns, ...hidden];
}

/** `TUMBLE(TABLE bids, DESCRIPTOR(at), INTERVAL '1' HOUR)` */
function readWindowing(p: Parser): Source | undefined {
  const first = p.at;
  const line = p.line();
  const end = p.after(first + 1);
  p.next(p.peek(3) === "=>" ? 4 : 2);
  if (!p.take("table")) {
    p.moveTo(first);
    return undefined;
  }
  const table = tableSource(readTableName(p));
  while (p.at < end && !p.takeAll("descriptor", "(")) p.next();
  const refs = p.at < end ? [[p.name()]] : [];
  p.moveTo(end);
  const text = p.textFrom(first);
  const fingerprint = hashOf(text.toLowerCase().replace(/\s+/g, ""));
  const bounds = ["window_start", "window_end", "window_time"].map(
    (name): Output => ({ line, refs, text, fingerprint, name }),
  );
  return querySource(selectOf([table], [{ star: true, line }, ...bounds]), line);
}

/** `JSON_TABLE(doc, '$' COLUMNS (…))` and `XMLTABLE('/a' PASSING doc COLUMNS …)` */
function readDocumentTable(p: Parser): { generator: Generator; listed: string[] } {
  const mark = p.enter();
  const terms = new Terms(p);
  const name = p.name();
  const end = p.after(p.at);
  p.expect("(");
  const first = p.at;
  const isJson = name === "json_table";
  let fingerprint = isJson ? readExpression(p, terms) : 0;
  const carriers = terms.carriersIn(first, p.at);
  const paths = new Map(isJson ? documentPaths(p, p.at, end - 1) : []);
  const listed: string[] = [];
  let inColumns = false;
  while (p.at < end) {
    if (p.take("passing")) {
      if (p.is("by")) p.next(2);
      fingerprint ^= readExpression(p, terms);
      continue;
    }
    const startsColumn = inColumns && /^(?:,|columns)$/.test(p.peek(p.peek(-1) === "(" ? -2 : -1));
    if (startsColumn && p.isName() && !p.is("nested")) listed.push(p.name());
    else {
      inColumns ||= p.is("columns");
      fingerprint = hashOf(`${fingerprint} ${p.takeFingerprint()}`);
    }
  }
  p.leave(mark);
  const text = p.textFrom(terms.first);
  const document = terms.computed(text, fingerprint, carriers);
  return { generator: { name, value: terms.computed(text, fingerprint), arguments: [], document, paths }, listed };
}

/** `ROWS FROM (unnest(a), unnest(b)) AS z (x, y)` */
function readRowsFrom(p: Parser): Source {
  const terms = new Terms(p);
  const parts: Output[] = [];
  p.expect("(");
  do {
    const generator = readGenerator(p);
    noteUnknownFunction(p, generator);
    parts.push(generator.value);
    terms.add(generator.value);
    if (p.take("as")) p.skipParentheses();
  } while (p.take(","));
  p.expect(")");
  const fingerprint = hashOf(parts.map((part) => part.fingerprint).join());
  return generatedSource(
    p,
    { name: "unnest", value: terms.computed(p.textFrom(terms.first), fingerprint), arguments: parts },
    undefined,
  );
}

function isBuiltIn(name: string): boolean {
  return (
    name === "unnest" ||
    FIXED_COLUMNS.has(name) ||
    ONE_COLUMN.has(name) ||
    OPEN_COLUMNS.has(name) ||
    DOCUMENT_TABLES.has(name)
  );
}

function noteUnknownFunction(p: Parser, { name, value }: Generator): void {
  if (isBuiltIn(name)) return;
  const written = value.text?.slice(0, value.text.indexOf("(")).trim();
  p.untraced("missing-code", `the table function ${written} may read tables that cannot be seen`, written);
}

function generatedSource(p: Parser, generator: Generator, listed: string[] | undefined): QuerySource {
  const { name, value } = generator;
  noteUnknownFunction(p, generator);
  const ordinality = p.takeAll("with", "ordinality");
  if (name === "openjson" && p.is("with") && p.peek() === "(")
    generator.paths = new Map(documentPaths(p, p.at + 2, p.after(p.at + 1) - 1));
  let names = p.is("with") && p.peek() === "(" && p.take("with") ? readColumnList(p) : listed;
  let alias: string | undefined;
  if (p.is("as") && p.peek() === "(") p.next();
  else alias = readTableAlias(p);
  if (p.is("(")) {
    const renamed = readColumnList(p);
    generator.paths = undefined;
    names = [...renamed, ...(names?.slice(renamed.length) ?? [])];
  }
  const offset = readOffsetName(p) ?? (ordinality && (names?.length ?? 0) <= 1 ? "ordinality" : undefined);

  if (name === "unnest" && names === undefined) return elementSource(generator.element ?? value, alias, offset);
  let outputs: Projection[];
  const count = generator.arguments.length;
  if (name === "unnest" && count > 1 && (names?.length ?? 0) > count + Number(ordinality)) {
    p.untraced("unknown-columns", `it is not known which arguments of ${value.text} give more than one column`);
    generator.arguments = [];
  }
  if (names === undefined && ONE_COLUMN.has(name)) {
    // Engines differ on whether the column is named `id`, `value`, or after the function or its alias.
    const column = name === "range" && p.syntax.regexColumns ? "id" : (alias ?? name);
    outputs = [
      { ...value, name: column },
      { star: true, line: value.line, value, lastResort: true },
    ];
  } else outputs = columnsOf(p, generator, names);
  // In PostgreSQL the alias of a function of one column names that column too.
  if (
    names === undefined &&
    alias !== undefined &&
    generator.element &&
    /^jsonb?_array/.test(name) &&
    /^\w+$/.test(alias)
  )
    outputs.push({ star: true, line: value.line, value: generator.element, lastResort: true, pattern: `^${alias}$` });
  if (offset !== undefined) outputs.push({ ...value, name: offset });
  return lateralSource(outputs, value.line, alias);
}
