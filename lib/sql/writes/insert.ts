import { lastPart } from "../../model/names.ts";
import type { Output, Query, Select } from "../../model/query.ts";
import type { Write } from "../../model/script.ts";
import { readClause } from "../expressions/expression.ts";
import { readEngineTable } from "../from/engines.ts";
import { skipTableOptions } from "../from/sources.ts";
import { words } from "../keywords.ts";
import { addClause, qualifierOf, querySource, selectAll, selectOf, tableSource } from "../lowering.ts";
import { pathName, readColumnList, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { skipSettings } from "../queries/clauses.ts";
import { readQuery, startsAnyQuery } from "../queries/query.ts";
import { readTop } from "../queries/select.ts";
import { readRow, readValues } from "../queries/values.ts";
import { readProcedureCall } from "../routines/procedures.ts";
import { readExecutedQuery } from "../scripts/quoted-sql.ts";
import { readWholeRecord } from "../scripts/records.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { Kind } from "../tokens.ts";
import { assignedColumn, readAssignments } from "./assignments.ts";
import type { Returning } from "./change.ts";
import { readMultiTableInsert } from "./multi-insert.ts";
import { hoist } from "./shared-source.ts";
import { readPartition, targetOf, targetSource } from "./target.ts";

const MODIFIERS = words("low_priority delayed high_priority ignore overwrite once into");

/** From INSERT up to its rows: the write, still without its query. */
export function readInsertHead(p: Parser): { write: Write; alias: string | undefined } {
  p.next();
  if (p.take("or")) p.next();
  readTop(p, selectOf([], []));
  p.takeAll("with", "schema", "evolution");
  while (p.takeAny(MODIFIERS));
  if (p.takeAll("local", "directory") || (p.is("directory") && p.peek() !== "(" && p.take("directory"))) {
    return { write: readDirectory(p), alias: undefined };
  }
  if (p.peek() !== "(" && p.peek() !== ".") p.take("table");
  const isFunction = p.syntax.engines && p.peek(2) === "(" && p.take("function");
  const write: Write = targetOf(
    p,
    isFunction ? (readEngineTable(p) ?? p.fail("a path or a table")) : readTableName(p),
    "insert",
  );
  if (isFunction && p.takeAll("partition", "by")) readClause(p, "group");
  let alias: string | undefined;
  let dynamic: string[] = [];
  for (;;) {
    if (p.is("partition") && p.peek() === "(" && p.take("partition")) {
      const partition = readPartition(p);
      if (partition.fixed.length > 0) write.partition = partition.fixed;
      dynamic = p.syntax.regexColumns ? partition.dynamic : [];
    } else if (p.is("(") && p.syntax.bareValues && /^[;)]?$/.test(p.wordAt(p.after(p.at)))) break;
    else if (p.is("(") && !startsAnyQuery(p)) write.columns = readColumnList(p);
    else if (skipSettings(p) || p.takeAll("with", "isolated", "loading")) continue;
    else if (p.takeAll("by", "name")) write.byName = true;
    else if (p.is("with") && p.peek() === "(") skipTableOptions(p);
    else if (p.take("overriding")) p.next(2);
    else if (p.takeAll("replace", "using")) p.skipParentheses();
    else if (p.takeAll("replace", "where") || p.takeAll("replace", "on")) skipCondition(p);
    else if (p.take("as") || isOracleAlias(p, write)) alias = startsAnyQuery(p) ? alias : p.name();
    else if (!p.takeAll("if", "not", "exists") && !p.takeAll("by", "position")) break;
  }
  if (write.columns?.length === 0) delete write.columns;
  for (const name of dynamic) if (write.columns && !write.columns.includes(name)) write.columns.push(name);
  if (!write.columns && dynamic.length > 0) write.lastColumns = dynamic;
  return { write, alias };
}

/** In `REPLACE ON t.k = s.k (SELECT …) AS s`, the query is no argument of `s.k`. */
function skipCondition(p: Parser): void {
  const isOperand = (): boolean =>
    p.peekKind(-1) === Kind.Operator || /^(?:in|exists|any|all|and|or|not|between|where|on|distinct)$/.test(p.peek(-1));
  while (!startsAnyQuery(p) || isOperand()) p.skip();
}

function isOracleAlias(p: Parser, write: Write): boolean {
  if (
    write.columns ||
    p.kind !== Kind.Word ||
    startsAnyQuery(p) ||
    /^(?:values?|set|default|output|exec|execute|format)$/.test(p.word)
  )
    return false;
  return /^(?:\(|values|select)$/.test(p.peek());
}

/** `INSERT OVERWRITE DIRECTORY 's3://…' USING parquet`, where the path may also be an option. */
function readDirectory(p: Parser): Write {
  const line = p.line();
  let path = p.kind === Kind.String ? p.string() : undefined;
  while (!startsAnyQuery(p)) {
    if (/^['"]?path['"]?$/i.test(p.tokens.slice(p.at))) {
      p.next();
      p.take("=");
      path ??= p.string();
    } else p.takeFingerprint();
  }
  if (path === undefined) p.refuse("the directory has no path");
  return targetOf(p, pathName(path, line), "create");
}

export function readInsert(p: Parser, returning: Returning): Select {
  const multi = p.peek() === "overwrite" ? 2 : 1;
  if (/^(?:all|first)$/.test(p.peek(multi)) && /^(?:into|when)$/.test(p.peek(multi + 1))) {
    p.next(multi + 1);
    readMultiTableInsert(p);
    return selectOf([], []);
  }
  const { write, alias } = readInsertHead(p);
  returning.read(p);
  p.write(write);
  if (p.is("exec") || p.is("execute")) {
    // `EXEC @status = p`
    if (p.peek(2) === "=") p.next(2);
    write.query = readExecutedQuery(p);
    if (
      write.query === undefined &&
      p.isName(1) &&
      !p.peek().endsWith("sp_executesql") &&
      p.peek(3) !== "sp_executesql"
    ) {
      p.next();
      p.queryDepth--;
      write.query = readProcedureCall(p, "EXEC", true);
      p.queryDepth++;
    } else if (write.query === undefined) {
      p.untraced("run-time", "the rows come from dynamic SQL");
      skipStatement(p, 1);
    }
  } else if (p.take("set")) {
    write.byName = true;
    write.query = selectOf([], readSetList(p, write, alias));
  } else if (p.takeAll("from", "infile")) {
    write.query = selectAll(tableSource(pathName(p.string(), p.line())));
    if (write.columns) write.expandsStar = true;
    skipStatement(p);
  } else if (p.is("values") && p.block.variables.size > 0 && readRecordValues(p, write)) returning.read(p);
  else if (p.is("(") && !startsAnyQuery(p) && p.syntax.bareValues) write.query = selectOf([], readRow(p));
  else if (p.take("format") || p.is("value") || (p.is("values") && p.peek() !== "(")) write.query = readValues(p);
  else if (!p.takeAll("default", "values") && !(p.syntax.engines && p.atEnd())) write.query = readQuery(p);
  if (
    write.query &&
    write.columns === undefined &&
    write.query.kind === "set" &&
    write.query.branches.every(hasNoSources)
  ) {
    unname(write.query);
  }

  let rowAlias = "excluded";
  if (p.take("as")) rowAlias = p.name();
  const rowColumns = p.is("(") && rowAlias !== "excluded" ? readColumnList(p) : write.columns;
  while (p.is("on")) readUpsert(p, write, { alias, rowAlias, rowColumns });
  return selectOf([targetSource(write, alias)], []);
}

/** `VALUES r` and `VALUES (new.*)`. Says whether it is one. */
function readRecordValues(p: Parser, write: Write): boolean {
  p.next();
  const rows = readWholeRecord(p);
  if (rows) Object.assign(write, rows);
  else p.next(-1);
  return rows !== undefined;
}

function hasNoSources(query: Query): boolean {
  return query.kind === "select" && query.from.length === 0;
}

/** The engine's names for the columns of VALUES say nothing about the target's. */
function unname(values: Query): void {
  const first = values.kind === "set" ? values.branches[0] : undefined;
  if (first?.kind !== "select") return;
  for (const output of first.outputs)
    if (!("star" in output) && /^(?:column_?|_?col|expr\$)\d+$/.test(output.name ?? "")) delete output.name;
}

function readSetList(p: Parser, write: Write, alias: string | undefined): Output[] {
  return readAssignments(p).map(({ path, value }) => ({
    ...value,
    name: assignedColumn(path, [alias, lastPart(write.name)]),
  }));
}

interface UpsertNames {
  alias: string | undefined;
  /** What the refused row is called, and its columns. */
  rowAlias: string;
  rowColumns: string[] | undefined;
}

/** `ON CONFLICT … DO UPDATE SET a = excluded.a` and `ON DUPLICATE KEY UPDATE a = VALUES(a)` */
function readUpsert(p: Parser, insert: Write, { alias, rowAlias, rowColumns }: UpsertNames): void {
  const line = p.line();
  const isMySql = p.takeAll("on", "duplicate", "key");
  if (!isMySql) while (!p.take("do")) p.skip();
  if (p.take("nothing")) return;
  p.expect("update");
  p.take("set");
  p.refusedRow = rowAlias;
  const outputs = readSetList(p, insert, alias);
  p.refusedRow = undefined;
  const query = selectOf([targetSource(insert, alias)], outputs);
  if (p.take("where")) addClause(query, readClause(p, "filter"));
  if (insert.query) {
    const rows = insert.query;
    const row = p.queryDepth === 1 ? hoist(p, rows, line) : querySource(rows, line);
    const mentioned = new Set(outputs.flatMap((output) => output.refs.map((ref) => (ref.length > 1 ? ref[0] : ""))));
    // MySQL also lets the update read the sources of the SELECT.
    const others =
      isMySql && rows.kind === "select" && !rows.ctes
        ? rows.from.filter((source) => mentioned.has(qualifierOf(source)))
        : [];
    // A bare name is the target's column, so it is qualified: the refused row has the same names.
    const qualifier = alias ?? lastPart(insert.name);
    const isOwn = (name: string): boolean => rowColumns === insert.columns || !rowColumns?.includes(name);
    for (const expression of [...outputs, ...(query.clauses ?? [])]) {
      expression.refs = expression.refs.map((ref) =>
        ref.length === 1 && isOwn(ref[0] ?? "") ? [qualifier, ...ref] : ref,
      );
    }
    query.from.push({ ...row, alias: rowAlias, ...(rowColumns && { columns: rowColumns }) }, ...others);
    if (rowColumns === undefined && mentioned.has(rowAlias)) {
      p.untraced(
        "unknown-columns",
        `with no column list, the columns of "${rowAlias}" are taken to have the names that the query gives them`,
      );
    }
  }
  p.write({ ...targetOf(p, insert, "update"), byName: true, query });
}
