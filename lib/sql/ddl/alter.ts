import { lastPart } from "../../model/names.ts";
import type { TableMention, Write } from "../../model/script.ts";
import { STATEMENT_WORDS, words } from "../keywords.ts";
import { wholeTable } from "../lowering.ts";
import { mentionOf, nameFromText, readColumnList, readDottedName, readTableName, skipToComma } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readQuery, startsAnyQuery } from "../queries/query.ts";
import { readRoutine } from "../routines/definition.ts";
import { readAlterSession } from "../scripts/namespace.ts";
import { endsSkipping, skipStatement } from "../scripts/skipping.ts";
import { emptyTemporary } from "../scripts/temporaries.ts";
import { readTrigger } from "../scripts/triggers.ts";
import { Kind } from "../tokens.ts";
import { targetOf } from "../writes/target.ts";
import { readMutation } from "../writes/update.ts";
import {
  type Definition,
  emptyDefinition,
  noteDefinition,
  readColumn,
  readDefinition,
  startsConstraint,
} from "./columns.ts";
import { noteHistoryTable } from "./derived.ts";
import { noteAlteredTags } from "./tags.ts";

const TABLE_MODIFIERS = words(
  "materialized external dynamic iceberg foreign streaming temporary temp online ignore snapshot",
);
const NOT_COLUMNS = words(`
  constraint partition partitions primary foreign unique check index key default if row search clustering all feature
  period system projection aggregation policy data fulltext spatial supplemental subpartition tag files serde detached versioning`);

type Alteration = Required<NonNullable<Write["alter"]>>;

export function readAlter(p: Parser): void {
  p.next();
  while (
    p.takeAny(TABLE_MODIFIERS) ||
    (p.peek() === "=" && p.isName(2) && p.take(p.word) && p.take("=") && p.take(p.word))
  );
  if (p.syntax.equalsAliases && /^(?:procedure|proc|function|trigger)$/.test(p.word)) {
    if (p.is("trigger")) readTrigger(p);
    else readRoutine(p);
    return;
  }
  if (p.is("session")) {
    readAlterSession(p);
    return;
  }
  const isView = p.is("view");
  if (!p.take("table") && !p.take("view")) {
    const first = p.at;
    skipStatement(p);
    const said = p.tokens.words.slice(first, p.at);
    if (said.includes("swap") || (said[0] === "task" && said.includes("modify")))
      p.untraced("unsupported", `this ALTER ${said[0]?.toUpperCase()} may move data`);
    return;
  }
  p.takeAll("if", "exists");
  p.take("only");
  const table = readTableName(p);
  if (p.takeAll("on", "cluster")) p.next();
  if ((p.is("update") && p.peek(2) === "=") || (p.is("delete") && p.peek() === "where")) {
    do readMutation(p, table);
    while (p.take(","));
    return;
  }
  const columns = isView && p.is("(") ? readColumnList(p) : undefined;
  const alteration: Alteration = { add: [], drop: [], rename: [], retype: [] };
  const added = emptyDefinition();
  const start = p.at;
  let startsAction = true;
  for (let first = true; !p.atEnd() && (first || !endsSkipping(p)); first = false) {
    if (isView && p.is("as") && startsAnyQuery(p, p.at + 1)) {
      p.next();
      p.write({ ...targetOf(p, table, "create"), type: "VIEW", ...(columns && { columns }), query: readQuery(p) });
    } else if (p.takeAll("modify", "query"))
      p.write({ ...targetOf(p, table, "insert"), byName: true, query: readQuery(p) });
    else if (!readMove(p, table)) {
      if (startsAction) alteration.retype.push(...retypedColumns(p));
      if (startsAction && readColumnChange(p, alteration, added)) continue;
      startsAction = p.is(",") || p.is("*");
      p.skip();
    }
  }
  const alter = Object.fromEntries(Object.entries(alteration).filter(([, changes]) => changes.length > 0));
  if (Object.keys(alter).length > 0)
    p.write({ ...targetOf(p, table, "alter"), alter, ...(added.fields.length > 0 && { fields: added.fields }) });
  noteDefinition(p, table, added);
  if (!p.reading.temporaries?.has(table.name)) noteAlteredTags(p, table.name, start);
  noteHistoryTable(p, table, start);
}

function copy(p: Parser, source: TableMention, target: TableMention, mode: "create" | "insert", byName = false): void {
  p.write({
    ...targetOf(p, target, mode),
    ...(byName && { byName, dropsExtra: true }),
    query: wholeTable(source),
  });
}

/** The actions that move rows between tables. */
function readMove(p: Parser, table: TableMention): boolean {
  const renames =
    p.is("rename") &&
    (p.peek() === "to" || p.peek() === "as" || p.wordAt(p.at + 2) === ";" || p.at + 3 === p.tokens.count);
  if (renames && p.peek(-1) !== ")") {
    p.next();
    if (!p.take("to")) p.take("as");
    rename(p, table);
  } else if (p.takeAll("swap", "with")) {
    const other = readTableName(p);
    copy(p, table, other, "create");
    copy(p, other, table, "create");
  } else if (p.takeAll("set", "schema")) {
    copy(p, table, { name: `${p.name()}.${lastPart(table.name)}`, line: table.line }, "create");
  } else if (p.syntax.engines && /^(?:attach|replace|move)$/.test(p.word)) {
    // ClickHouse's `REPLACE PARTITION 202401 FROM s` and `MOVE PARTITION 202401 TO TABLE t`
    while (!p.atEnd() && !p.is("from") && !p.is("table")) p.skip();
    if (p.take("from")) copy(p, readTableName(p), table, "insert", true);
    else if (p.take("table")) copy(p, table, readTableName(p), "insert", true);
  } else if (p.takeAll("append", "from") || p.takeAll("attach", "partition"))
    copy(p, readTableName(p), table, "insert", true);
  else if (p.takeAll("exchange", "partition")) {
    while (!p.takeAll("with", "table")) p.skip();
    copy(p, readTableName(p), table, "insert");
  } else if (p.take("switch")) {
    while (!p.take("to")) p.skip();
    copy(p, table, readTableName(p), "insert");
  } else return false;
  return true;
}

/** A temporary table stays temporary. */
function rename(p: Parser, table: TableMention): void {
  const temporary = p.reading.temporaries?.delete(table.name);
  p.write({ ...targetOf(p, renamed(p, table), "create", temporary), query: wholeTable(table) });
  if (temporary) p.statement.drops = [table.name];
}

function renamed(p: Parser, table: TableMention): TableMention {
  const target = mentionOf(readTableName(p));
  const schema = table.name.slice(0, table.name.lastIndexOf(".") + 1);
  return p.syntax.renameKeepsSchema && !target.name.includes(".") ? { ...target, name: schema + target.name } : target;
}

/** The columns whose fields the action at the cursor changes: `ADD COLUMN address.zip`, `ALTER address TYPE struct<…>`. */
function retypedColumns(p: Parser): string[] {
  if (!/^(?:add|drop|rename|alter|change|modify|replace)$/.test(p.word)) return [];
  let first = p.at + 1;
  while (/^(?:columns?|if|not|exists)$/.test(p.wordAt(first))) first++;
  const starts = [first];
  if (p.wordAt(first) === "(")
    for (let at = first + 1; at < p.after(first); at = p.after(at))
      if (at === first + 1 || p.wordAt(at - 1) === ",") starts.push(at);
  const hasStructType = (start: number): boolean =>
    p.tokens.words
      .slice(start + 1, start + 8)
      .some((word, at) => /^(?:struct|row|tuple|object)$/.test(word) && /^[<(]$/.test(p.wordAt(start + at + 2)));
  return starts
    .filter((at) => p.wordAt(at) !== "(" && (p.wordAt(at + 1) === "." || (!p.is("add") && hasStructType(at))))
    .map((at) => p.nameAt(at));
}

function readColumnChange(p: Parser, { add, drop, rename, retype }: Alteration, added: Definition): boolean {
  const verb = p.word;
  if (!/^(?:add|drop|rename|change)$/.test(verb)) return false;
  p.next();
  const isExplicit = p.take("column") || p.take("columns");
  if (!p.takeAll("if", "not", "exists")) p.takeAll("if", "exists");
  if (p.is("(")) {
    const { columns, computed, comments, tags, fields } = readDefinition(p);
    // `ADD COLUMNS (address.zip string)` adds no column.
    (verb === "add" ? add : drop).push(...columns.filter((name) => !retype.includes(name)));
    added.fields.push(...fields);
    added.computed.push(...computed);
    added.comments.push(...comments);
    added.tags.push(...tags);
  } else if (!p.isName() || (!isExplicit && (NOT_COLUMNS.has(p.word) || startsConstraint(p)))) return true;
  else if (verb === "rename" || verb === "change") {
    const from = readDottedName(p);
    p.take("to");
    const isRenaming = verb === "rename" || (p.isName(1) && !/^(?:type|comment|set|drop|first|after)$/.test(p.word));
    if (isRenaming && from.length === 1 && from[0] !== undefined) rename.push([from[0], p.name()]);
  } else {
    // `ADD a int, b int` lists more columns, and `ADD a int, DROP b` another action.
    do {
      const first = p.at;
      // With no semicolon, the next statement may follow on the next line.
      if (verb === "add" && p.peek() !== ".")
        readColumn(p, added, (at) => p.syntax.optionalSemicolons && STATEMENT_WORDS.has(p.wordAt(at)));
      p.moveTo(first);
      const [column, field] = readDottedName(p);
      if (column !== undefined && field === undefined) (verb === "add" ? add : drop).push(column);
      skipToComma(p, endsSkipping);
    } while (
      p.is(",") &&
      p.isName(1) &&
      !/^(?:add|drop|alter|rename|change|modify|algorithm|lock|set|owner)$/.test(p.peek()) &&
      !NOT_COLUMNS.has(p.peek()) &&
      p.peek(2) !== "=" &&
      p.take(",")
    );
  }
  return true;
}

/** `RENAME TABLE a TO b, c TO d`. Each pair is a statement, since it sees those before it. */
export function readRename(p: Parser): void {
  p.next();
  if (/^(?:user|index|column|database|tablespace)$/.test(p.word) && p.peek() !== "to") {
    skipStatement(p);
    return;
  }
  if (!p.take("table") && p.peek() !== "to" && /^(?:tables|object|view|dictionary)$/.test(p.word)) p.next();
  do {
    p.flushStatement();
    p.takeAll("if", "exists");
    const table = readTableName(p);
    while (!p.take("to") && !p.take("as")) p.skip();
    rename(p, table);
  } while (p.take(","));
  if (p.takeAll("on", "cluster")) p.next();
}

/** ClickHouse's `EXCHANGE TABLES a AND b` */
export function readExchange(p: Parser): void {
  p.next(2);
  const table = readTableName(p);
  p.expect("and");
  const other = readTableName(p);
  copy(p, table, other, "create");
  copy(p, other, table, "create");
  skipStatement(p);
}

/** T-SQL's `sp_rename 'dbo.a', 'b'` and `sp_rename 'dbo.t.a', 'b', 'COLUMN'`, whose strings start at `offset`. */
export function readRenameCall(p: Parser, offset: number): boolean {
  const start = p.at;
  const line = p.line();
  const names: string[] = [];
  p.next(offset);
  while (p.kind === Kind.String && (names.length === 0 || p.peek(-1) === ",")) {
    names.push(nameFromText(p.string(), line).name);
    p.take(",");
  }
  const [from = "", to, kind = "object"] = names;
  const owner = from.slice(0, Math.max(0, from.lastIndexOf(".")));
  // With no kind, three parts name a column or an index, and a constraint can be told only by its name.
  const isTable = kind === "object" && !owner.includes(".") && !/^(?:pk|fk|df|ck|uq|ix)_/.test(lastPart(from));
  if (to === undefined || p.peek(-1) === "," || !(isTable || (kind === "column" && owner))) {
    p.moveTo(start);
    return false;
  }
  if (isTable) copy(p, { name: from, line }, { name: owner ? `${owner}.${to}` : to, line }, "create");
  else p.write({ ...targetOf(p, { name: owner, line }, "alter"), alter: { rename: [[lastPart(from), to]] } });
  return true;
}

export function readDrop(p: Parser): void {
  p.next();
  while (p.takeAny(TABLE_MODIFIERS));
  if ((p.is("table") || p.is("view")) && p.peek() !== "function") {
    p.next();
    p.takeAll("if", "exists");
    p.statement.drops = [];
    do p.statement.drops.push(readTableName(p).name);
    while (p.take(","));
    for (const name of p.statement.drops) p.reading.temporaries?.delete(name);
  } else if (p.peek() === "if") p.next(2);
  skipStatement(p);
}

export function readTruncate(p: Parser): void {
  p.next();
  p.take("table");
  if (p.reading.temporaries?.has(p.word) && !/^(?:\.|partition|with)$/.test(p.peek()))
    emptyTemporary(p, readTableName(p));
  skipStatement(p);
}
