import type { TableMention, Write } from "../../model/script.ts";
import { readEngineTable } from "../from/engines.ts";
import { columnOutput, selectOf, tableSource, wholeTable } from "../lowering.ts";
import { nameFromText, pathName, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { declareNamed } from "../routines/definition.ts";
import { queryOfText } from "../scripts/quoted-sql.ts";
import { Kind } from "../tokens.ts";
import { targetOf } from "../writes/target.ts";
import { readDefinition } from "./columns.ts";

/** The table has the rows of `source`, under its own columns if it lists them. */
function standFor(write: Write, source: TableMention): void {
  const outputs = write.columns?.map((name) => columnOutput([name], source.line));
  write.query = outputs ? selectOf([tableSource(source)], outputs) : wholeTable(source);
  write.mode = "create";
  delete write.generated;
}

/** After ENGINE. `S3(…)` is a location, and `Distributed(c, db, t)` gives the rows of `db.t`. */
export function readEngine(p: Parser, write: Write): void {
  p.take("=");
  if (p.is("merge")) p.untraced("run-time", `the tables that ${write.name} merges are known only at run time`);
  const source = readEngineTable(p);
  if (source === undefined) p.skip();
  else if (source.path) write.location = source.name;
  else if (source.name !== write.name) {
    standFor(write, source);
    declareNamed(p, write.name, { kind: "synonym", text: source.name, parameters: [] });
  }
}

/** `DICTIONARY d (…) PRIMARY KEY k SOURCE(CLICKHOUSE(DB 'db' TABLE 't')) …` */
export function readDictionary(p: Parser): void {
  p.next();
  p.takeAll("if", "not", "exists");
  const write: Write = targetOf(p, readTableName(p), "declare");
  while (!p.is("(")) p.skip();
  write.columns = readDefinition(p).columns;
  while (!p.takeAll("source", "(")) p.skip();
  const first = p.at;
  const line = p.line();
  const options = new Map<string, string>();
  for (const end = p.after(first + 1) - 1; p.at < end; ) {
    const key = p.word;
    p.takeFingerprint();
    const isOption = /^(?:db|table|query|path|url)$/.test(key) && (p.isName() || p.kind === Kind.String);
    if (isOption) options.set(key, p.kind === Kind.String ? p.string() : p.name());
  }
  const { db, table, query, url, path = url } = Object.fromEntries(options);
  if (query !== undefined) Object.assign(write, { mode: "create", query: queryOfText(p, query, first) });
  else if (table !== undefined) standFor(write, nameFromText(db ? `${db}.${table}` : table, line));
  else if (path !== undefined) standFor(write, pathName(path, line));
  if (!write.query && p.wordAt(first) !== "null") p.untraced("unsupported", `the source of ${write.name} is not read`);
  while (!p.atEnd()) p.next();
  p.write(write);
}
