import { qualifierPart } from "../../model/names.ts";
import type { Query } from "../../model/query.ts";
import type { TableMention, Write } from "../../model/script.ts";
import { skipTableOptions } from "../from/sources.ts";
import { constantOutput, nameOf, selectAll, selectOf, tableSource, wholeTable } from "../lowering.ts";
import { pathName, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readQuery, startsAnyQuery, startsSubquery } from "../queries/query.ts";
import { renameTables } from "../renaming.ts";
import { declareNamed } from "../routines/definition.ts";
import { findRoutines } from "../routines/lookup.ts";
import { endsSkipping, skipStatement } from "../scripts/skipping.ts";
import { Kind } from "../tokens.ts";
import { readApplyChanges, startsApplyChanges } from "../writes/apply-changes.ts";
import { readChange } from "../writes/change.ts";
import { targetOf } from "../writes/target.ts";
import { type Definition, emptyDefinition, noteDefinition, readDefinition, readPartitionColumns } from "./columns.ts";
import { readCopiedTable, readParents, startsCopiedTable } from "./copies.ts";
import { noteHistoryTable } from "./derived.ts";
import { readEngine } from "./engines.ts";
import { wordsOfSettings } from "./settings.ts";

/** From TABLE or VIEW on. */
export function readCreateTable(p: Parser, modifiers: ReadonlySet<string>): void {
  const isView = p.is("view");
  p.next();
  p.takeAll("if", "not", "exists");
  // A pipeline's temporary and live views are private to it, but its other files can read them.
  const inPipeline = modifiers.has("live") || modifiers.has("streaming");
  const temporary = !inPipeline && (modifiers.has("temp") || modifiers.has("temporary") || modifiers.has("volatile"));
  const table = readTableName(p);
  if (temporary && isView && modifiers.has("global")) table.name = `global_temp.${table.name}`;
  if (temporary && p.syntax.temporarySchema === "session" && !table.name.includes("."))
    table.name = `session.${table.name}`;
  const write: Write = targetOf(p, table, "declare", temporary);
  if (temporary && modifiers.has("global") && p.syntax.keepsTemporaryDefinitions)
    p.reading.globalTemporaries.push(write);
  const schema = isView && p.syntax.ownSchemaFirst.includes("view") ? qualifierPart(table.name) : undefined;
  if (schema) p.statement.schema = schema;
  if (isView) write.type = "VIEW";
  else if (modifiers.has("streaming") || modifiers.has("incremental")) write.type = "STREAMING_TABLE";

  const first = p.at;
  const definition = emptyDefinition();
  readTableBody(p, write, definition);
  if (isView && write.query === undefined && write.location !== undefined) {
    write.query = selectAll(tableSource(pathName(write.location, table.line)));
    write.mode = "create";
  }
  if (modifiers.has("recursive") && write.query) {
    const cte = {
      name: table.parts.at(-1) ?? "",
      query: write.query,
      ...(write.columns && { columns: write.columns }),
    };
    write.query = { ...selectAll(tableSource({ name: cte.name, line: table.line })), ctes: [cte], recursive: true };
  }
  if (write.columns?.length === 0) delete write.columns;
  if (!p.statement.writes?.some((flow) => flow.name === write.name)) p.write(write);
  noteDefinition(p, write, definition);
  if (write.mode === "declare") noteHistoryTable(p, write, first);
}

/** The definition, options and query, in whatever order they come. */
function readTableBody(p: Parser, write: Write, definition = emptyDefinition()): void {
  const first = p.at;
  readHeadOptions(p, write);
  const isTyped = p.is("(") && p.isName(1) && p.isName(2) && p.peek(2) !== "comment";
  if (p.is("(") && !startsAnyQuery(p)) readColumns(write, Object.assign(definition, readDefinition(p)));
  const partitions: string[] = [];
  while (!p.atEnd()) {
    if (p.is("as") ? startsAnyQuery(p, p.at + 1) : startsBareQuery(p, write)) {
      const isEmpty = p.peek(-1) === "empty" && write.type !== "VIEW";
      const needs = wordsOfSettings(p, first);
      if (needs.length > 0) write.needs = needs;
      p.take("as");
      readRows(p, write, readQuery(p));
      if (isEmpty) write.mode = "declare";
      if (isTyped) warnOfOtherOrder(p, write);
      return;
    }
    if (p.is("as") && write.query === undefined && !p.peek(-1).match(/^(?:stored?|defined|execute)$/))
      refuseRows(p, write);
    else if (p.takeAll("refresh", "using")) readOwnRefresh(p, write);
    else if (p.syntax.engines && p.take("engine")) readEngine(p, write);
    else if (p.takeAll("inherits", "(")) readParents(p, write);
    else if (endsSkipping(p)) break;
    else if (
      p.take("clone") ||
      p.takeAll("copy", "of") ||
      p.takeAll("replica", "of") ||
      (p.is("copy") && !/^(?:grants|tags|location)$/.test(p.peek()) && p.take("copy"))
    ) {
      copyFrom(write, readTableName(p));
      skipTableOptions(p);
    } else if (p.take("like")) {
      copyFrom(write, readTableName(p));
      write.mode = likeMode(write);
    } else if (p.takeAll("partition", "of")) copyFrom(write, readTableName(p));
    else if (p.is("flow") && p.take("flow")) readOwnFlow(p, write);
    else if (p.takeAll("partitioned", "by") && p.is("(")) partitions.push(...readPartitionColumns(p));
    else if (p.is("using") && p.peek() === "template") {
      p.untraced("unsupported", "its columns come in part from a template");
      p.next();
    } else readOption(p, write);
  }
  if (partitions.length > 0) write.columns = [...new Set([...(write.columns ?? []), ...partitions])];
}

/** What may come before the columns: Teradata's `, NO FALLBACK`, and ClickHouse's `ON CLUSTER c REFRESH … TO t`. */
function readHeadOptions(p: Parser, write: Write): void {
  if (p.is(",") || (p.syntax.engines && /^(?:on|refresh|uuid|append)$/.test(p.word)))
    while (!p.atEnd() && !/^(?:\(|as|to|engine)$/.test(p.word)) p.skip();
  if (write.type !== "VIEW" || !p.take("to")) return;
  // The view keeps no rows: it puts them into the table's columns of the same names.
  const target = readTableName(p);
  declareNamed(p, write.name, { kind: "synonym", text: target.name, parameters: [] });
  Object.assign(write, targetOf(p, target, "insert"), { byName: true, dropsExtra: true });
  delete write.type;
  if (!startsAnyQuery(p)) p.skipParentheses();
}

/** A typed list labels the query's columns by position, though it looks like a table's own. */
function warnOfOtherOrder(p: Parser, { name, line, columns = [], query }: Write): void {
  const names =
    query?.kind === "select" ? query.outputs.map((output) => ("star" in output ? "*" : nameOf(output))) : [];
  const isShuffled = names.join() !== columns.join() && names.toSorted().join() === columns.toSorted().join();
  if (!isShuffled || p.syntax.definitionsMatchByName) return;
  const message = `${name} lists its columns (${columns.join(", ")}) in another order than its query (${names.join(", ")}), and takes them by position`;
  p.reading.diagnostics.push({ code: "HW-SQL-005", severity: "warning", message, line });
}

/** Snowflake's `REFRESH USING (MERGE INTO SELF …)` */
function readOwnRefresh(p: Parser, write: Write): void {
  p.write(write);
  p.flushStatement();
  p.expect("(");
  readChange(p);
  p.expect(")");
  renameTables(p.statement, (name) => (name === "self" ? write.name : undefined));
}

/** MySQL and Spark need no AS. In T-SQL, a SELECT after a definition is the next statement. */
function startsBareQuery(p: Parser, write: Write): boolean {
  if (write.query || (p.syntax.optionalSemicolons && (write.columns || p.syntax.equalsAliases))) return false;
  return (
    p.is("select") ||
    (p.is("(") && p.peek(-1) !== "template" && startsSubquery(p, p.at)) ||
    (p.is("with") && p.peek(2) === "as" && p.peek(3) === "(")
  );
}

/** An AS with no query after it is a mistake that would otherwise be skipped as an option. */
function refuseRows(p: Parser, write: Write): void {
  p.next();
  if (
    p.kind === Kind.String &&
    p.reading.readMetricView &&
    p.tokens.words.slice(p.statementStart, p.at).includes("yaml")
  ) {
    readRows(p, write, p.reading.readMetricView(p));
    delete write.columns;
  } else if (startsCopiedTable(p)) readCopiedTable(p, write);
  else if (p.is("execute") || p.kind === Kind.String) {
    p.untraced(
      "unsupported",
      `the rows of ${write.name} come from ${p.is("execute") ? "a prepared statement" : "a definition that is not SQL"}`,
    );
    write.mode = "create";
    skipStatement(p, 1);
  } else if (!/^(?:node|edge|filetable|clone|replica|of)$/.test(p.word)) p.fail("a query");
  else if (p.takeAll("clone", "of")) copyFrom(write, readTableName(p));
}

function readColumns(write: Write, { columns, generated, fields, like }: Definition): void {
  const { line } = write;
  if (generated.length > 0) write.generated = generated;
  if (fields.length > 0) write.fields = fields;
  if (like.length === 0) write.columns = columns;
  else {
    write.mode = likeMode(write);
    const added = columns.map((name) => constantOutput(name, "NULL", line));
    write.query = selectOf(like.map(tableSource), [{ star: true, line, withHidden: true }, ...added]);
  }
}

/** A temporary table is traced through, and no rows come that way from the table whose shape it has. */
const likeMode = ({ temporary }: Write): Write["mode"] => (temporary ? "declare" : "create");

function copyFrom(write: Write, table: TableMention): void {
  write.mode = "create";
  write.query = wholeTable(table);
}

function readRows(p: Parser, write: Write, query: Query): void {
  write.query = query;
  if (write.byName) return;
  write.mode = "create";
  // ClickHouse's materialized views take their query's columns by name.
  if (p.syntax.engines && p.tokens.words.slice(p.statementStart, p.statementStart + 4).includes("materialized"))
    delete write.columns;
  // MySQL adds the query's columns to those that are defined, matching them by name.
  if (write.columns && p.syntax.definitionsMatchByName && write.type !== "VIEW") {
    p.write({ ...targetOf(p, write, "declare", write.temporary), columns: write.columns });
    p.write({ ...targetOf(p, write, "insert", write.temporary), byName: true, query });
  }
  if ((p.takeAll("with", "no", "data") && write.type !== "VIEW") || p.takeAll("definition", "only"))
    write.mode = "declare";
  if (
    /^(?:with|distributed|on|data|organize|in|including|excluding|primary|unique|no|comment)$/.test(p.word) &&
    !startsCte(p)
  )
    skipStatement(p, 1);
}

function startsCte(p: Parser): boolean {
  return p.is("with") && (p.peek(2) === "as" || p.peek(2) === "(");
}

/** Keeps LOCATION and COMMENT, and skips the rest. */
function readOption(p: Parser, write: Write): void {
  const key = p.word;
  if (p.is("(") && /^(?:options|with|tblproperties)$/.test(p.peek(-1))) {
    const end = p.after(p.at);
    for (p.next(); p.at < end; p.next()) {
      const option = p.kind === Kind.String ? p.content() : p.word;
      const value = p.peek() === "=" ? 2 : 1;
      if (p.peekKind(value) !== Kind.String || !/^(?:path|location|external_location|description)$/.test(option))
        continue;
      p.next(value);
      write[option === "description" ? "comment" : "location"] = p.content();
    }
    return;
  }
  p.skip();
  if (key !== "location" && key !== "comment") return;
  p.take("=");
  if (p.kind === Kind.String) write[key] = p.string();
}

/** `CREATE STREAMING TABLE t FLOW AUTO CDC …` and `… FLOW INSERT BY NAME SELECT …` */
function readOwnFlow(p: Parser, write: Write): void {
  if (startsApplyChanges(p)) readApplyChanges(p, { ...write, mode: "insert" });
  else {
    while (!startsAnyQuery(p)) p.skip();
    readRows(p, write, readQuery(p));
  }
}

/** `CREATE FLOW f AS INSERT INTO t BY NAME …` and `CREATE FLOW f AS AUTO CDC INTO t …` */
export function readCreateFlow(p: Parser): void {
  while (!p.take("as")) p.skip();
  if (startsApplyChanges(p)) readApplyChanges(p);
  else readChange(p);
}

/** A Snowflake stream or a synonym gives the rows of the table that it is on. */
export function readCreateLink(p: Parser, isPublic: boolean): void {
  const isSynonym = !p.is("stream");
  p.next();
  p.takeAll("if", "not", "exists");
  const write: Write = { ...targetOf(p, readTableName(p), "create"), type: "VIEW" };
  while (!p.take("on") && !p.take("for") && !p.take("clone")) p.skip();
  const isStage = p.is("stage");
  while (/^(?:external|dynamic|event|table|view|stage)$/.test(p.word) && p.isName(1)) p.next();
  const table = readTableName(p);
  copyFrom(write, isStage ? pathName(`@${table.name}`, table.line) : table);
  if (isSynonym)
    declareNamed(p, write.name, { kind: "synonym", text: table.name, parameters: [], ...(isPublic && { isPublic }) });
  if (!isSynonym || findRoutines(p, table.name, "procedure", false).length === 0) p.write(write);
  skipStatement(p);
}

/** `CACHE TABLE t AS SELECT …` makes a temporary view. */
export function readCache(p: Parser): void {
  p.next();
  p.take("lazy");
  if (p.take("table")) {
    const write: Write = { ...targetOf(p, readTableName(p), "create", true), type: "VIEW" };
    readTableBody(p, write);
    if (write.query) p.write(write);
  } else readQuery(p);
}
