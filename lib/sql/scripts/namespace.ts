import { readDottedName, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { Kind } from "../tokens.ts";
import { readKnownText } from "./known-text.ts";
import { skipStatement } from "./skipping.ts";

const SCHEMA_SETTINGS = /^(?:search_path|schema|current_schema|sqlid|database|@@dataset_id)$/;
const CATALOG_SETTINGS = /^(?:catalog|@@dataset_project_id)$/;

export function startsSearchPath(p: Parser): boolean {
  return (SCHEMA_SETTINGS.test(p.word) || CATALOG_SETTINGS.test(p.word)) && !p.block.variables.has(p.word);
}

/** `search_path TO a, b`, `CURRENT_SCHEMA = a`, `DATABASE a` */
export function readSearchPath(p: Parser): void {
  const isCatalog = CATALOG_SETTINGS.test(p.word);
  p.next();
  if (!p.take("to")) p.take("=");
  const schemas: string[] = [];
  do {
    const first = p.at;
    const text = readKnownText(p);
    if (text === undefined) p.moveTo(first);
    if (text !== undefined) schemas.push(...text.split(","));
    else if (p.isName() && !p.block.variables.has(p.word)) schemas.push(p.name());
    else {
      p.untraced("run-time", "the default schema is known only at run time");
      skipStatement(p);
    }
  } while (p.take(","));
  use(p, schemas, isCatalog);
}

function use(p: Parser, written: string[], isCatalog: boolean): void {
  const named = written
    .map((schema) => schema.trim().toLowerCase().replaceAll('"', ""))
    .filter((schema) => !/^(?:\$user|default|pg_catalog|pg_temp|)$/.test(schema));
  p.statement.use = isCatalog && named[0] !== undefined ? { catalog: named[0] } : { schemas: named };
}

/** `SELECT pg_catalog.set_config('search_path', 'a', false)`, as pg_dump writes it. Says whether that is what it took. */
export function readSetConfig(p: Parser): boolean {
  const name = p.peek() === "pg_catalog" ? 3 : 1;
  const isPath = p.peek(name) === "set_config" && /^'search_path'$/i.test(p.tokens.slice(p.at + name + 2));
  if (!isPath || p.peekKind(name + 4) !== Kind.String || p.peek(name + 5) !== ",") return false;
  const end = p.after(p.at + name + 1);
  p.next(name + 4);
  use(p, p.string().split(","), false);
  p.moveTo(end);
  return true;
}

/** Reads a routine's body under its `SET search_path = app`, which stands before or after it, from the token `first` on. */
export function withOwnSearchPath(p: Parser, first: number, readBody: () => void): void {
  let at = first;
  while (at < p.tokens.count && p.wordAt(at) !== ";" && p.nameAt(at) !== "search_path") at = p.after(at);
  // The path that guards a function is most often the usual one.
  if (p.nameAt(at) !== "search_path" || /^(?:'?(?:public|pg_\w+|)'?|current)$/i.test(p.tokens.slice(at + 2))) {
    readBody();
    return;
  }
  const body = p.at;
  const schemas = p.reading.namespace?.schemas ?? [];
  p.moveTo(at);
  readSearchPath(p);
  p.moveTo(body);
  readBody();
  p.flushStatement();
  p.statement.use = { schemas };
}

/** After ALTER: `SESSION SET nls_sort = binary current_schema = a` */
export function readAlterSession(p: Parser): void {
  while (!p.atEnd()) {
    if (p.is("current_schema") || p.is("search_path")) readSearchPath(p);
    else p.skip();
  }
}

export function readUse(p: Parser): void {
  p.next();
  if (/^(?:role|warehouse|secondary|modules)$/.test(p.word) && !/^(?:;|\.|)$/.test(p.isName(1) ? "name" : p.peek())) {
    skipStatement(p);
    return;
  }
  const hasKeyword =
    /^(?:catalog|database|schema|namespace)$/.test(p.word) &&
    (p.isName(1) || p.peekKind() === Kind.String || p.peek() === ":");
  const keyword = hasKeyword ? p.name() : "database";
  const parts = p.isName() && !p.is("identifier") ? readDottedName(p) : readTableName(p).name.split(".");
  const [first = "", second] = parts;
  if (second !== undefined) p.statement.use = { catalog: first, schemas: [second] };
  else if (keyword === "catalog" || (keyword === "database" && p.syntax.use === "catalog"))
    p.statement.use = { catalog: first };
  else p.statement.use = { schemas: [first] };
}
