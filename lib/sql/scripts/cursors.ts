import { gapOf } from "../../model/gap.ts";
import { lastPart } from "../../model/names.ts";
import type { Output } from "../../model/query.ts";
import type { ParsedStatement } from "../../model/script.ts";
import { readOutput } from "../expressions/expression.ts";
import { words } from "../keywords.ts";
import { selectAll, tableSource } from "../lowering.ts";
import { readColumnList, readDottedName } from "../names.ts";
import { Parser } from "../parser.ts";
import { readQuery, startsAnyQuery } from "../queries/query.ts";
import { moveToLine } from "../renaming.ts";
import { cursorOfPackage } from "../routines/packages.ts";
import { Kind, type Tokens } from "../tokens.ts";
import { readKnownText } from "./known-text.ts";
import { queryOfText } from "./quoted-sql.ts";
import { skipStatement } from "./skipping.ts";
import {
  assignValue,
  assignVariables,
  declareVariable,
  type Holder,
  holdRows,
  readVariableName,
  readVariableNames,
} from "./variables.ts";

/** A cursor's query takes its arguments, and the values of variables, when it is opened. */
export interface DeclaredCursor {
  tokens: Tokens;
  queryAt: number;
  parameters: string[];
  declaration: ParsedStatement;
  /** It is from a package's specification, which may be in another file. */
  isBorrowed?: true;
}

/** Declares a cursor's parameters, and gives the function that brings back the variables which they hide. */
function declareParameters(p: Parser, names: string[]): () => void {
  const { variables } = p.block;
  const hidden = names.map((name) => ({ name, variable: variables.get(name) }));
  for (const name of names) declareVariable(p, name);
  return () => {
    for (const { name, variable } of hidden) {
      if (variable) variables.set(name, variable);
      else variables.delete(name);
    }
  };
}

/** After CURSOR and its name. */
export function readCursor(p: Parser, name: string): void {
  const parameters = p.is("(") ? readColumnList(p) : [];
  const restore = declareParameters(p, parameters);
  while ((p.kind === Kind.Word || p.is("%") || p.is(".")) && !/^(?:for|is|declare|set)$/.test(p.word)) p.next();
  if (p.take("for") || p.take("is")) {
    const queryAt = startsAnyQuery(p) ? p.at : undefined;
    readCursorQuery(p, name);
    const variable = p.block.variables.get(name);
    // T-SQL's cursors keep the values that variables had at DECLARE.
    if (variable && queryAt !== undefined && !p.syntax.equalsAliases)
      variable.cursor = { tokens: p.tokens, queryAt, parameters, declaration: p.statement };
  }
  restore();
}

/** A query, a result set, or a string that holds a query. */
export function readCursorQuery(p: Parser, name: string): void {
  const first = p.at;
  if (startsAnyQuery(p)) declareVariable(p, name, { table: holdRows(p, name, readQuery(p)) });
  else if (p.block.records.has(p.word) && p.block.variables.get(p.word)?.holders.length) readLoopCursor(p, name);
  else {
    p.take("execute");
    const text = readKnownText(p);
    const query = text === undefined || p.kind === Kind.Operator ? undefined : queryOfText(p, text, first);
    if (query) declareVariable(p, name, { table: holdRows(p, name, query) });
    else p.untraced("run-time", `the query of the cursor ${name} is known only at run time`, name);
    while (!p.atEnd() && !p.is("loop") && !p.is("do")) p.skip();
  }
}

/** `c`, `@c`, or a package's `pk.c`. */
function readCursorName(p: Parser): string {
  if (!p.isName() || p.peek() !== ".") return readVariableName(p);
  const { variables, qualifiers } = p.block;
  const name = readDottedName(p).join(".");
  if (qualifiers.has(p.peek(-3)) && variables.has(lastPart(name))) return lastPart(name);
  const cursor = variables.has(name) ? undefined : cursorOfPackage(p, name);
  if (cursor) variables.set(name, cursor);
  return name;
}

/** What a cursor's rows are kept in. */
function holdersOf(p: Parser, name: string): Holder[] {
  const variable = p.block.variables.get(name);
  if (variable === undefined) {
    const gap = gapOf("missing-code", `the declaration of the cursor ${name} was not found`, name);
    const table = holdRows(p, name, { kind: "opaque", line: p.line(), from: [], gap });
    p.flushStatement();
    return [{ table }];
  }
  // One routine of a package may fetch what another has opened.
  if (variable.cursor && !variable.isOpen) open(p, name);
  return p.block.variables.get(name)?.holders ?? [];
}

/** After `FOR r IN`: whether a name, with or without arguments, is all that comes before the body. */
export function startsLoopCursor(p: Parser): boolean {
  let offset = 0;
  while (p.isName(offset) && p.peek(offset + 1) === ".") offset += 2;
  const end = p.at + offset + 1;
  return p.isName(offset) && /^(?:loop|do)$/.test(p.wordAt(p.wordAt(end) === "(" ? p.after(end) : end));
}

/** `FOR r IN c(1) LOOP` */
export function readLoopCursor(p: Parser, record: string): void {
  const cursor = readCursorName(p);
  open(p, cursor);
  declareVariable(p, record, ...holdersOf(p, cursor));
}

/** Binds the arguments that come next, and reads the cursor's query again. */
function open(p: Parser, name: string): void {
  const cursor = p.block.variables.get(name)?.cursor;
  if (cursor === undefined) return;
  const { tokens, queryAt, parameters, declaration } = cursor;
  const values: [string | undefined, Output][] = [];
  while (p.is(values.length === 0 ? "(" : ",") && p.peek() !== ")") {
    p.next();
    const isNamed = p.peek() === "=>" || p.peek() === ":=";
    const parameter = isNamed ? p.name() : parameters[values.length];
    if (isNamed) p.next();
    values.push([parameter, readOutput(p)]);
  }
  if (values.length > 0) p.expect(")");
  const restore = declareParameters(p, parameters);
  for (const [parameter, value] of values) if (parameter !== undefined) assignValue(p, parameter, value);

  const again = new Parser(tokens, p.syntax, p.reading);
  again.block = p.block;
  again.quoting = p.quoting;
  again.moveTo(queryAt);
  again.beginStatement();
  const table = holdRows(again, name, readQuery(again));
  p.spend(again.at - queryAt);
  if (cursor.isBorrowed) moveToLine(again.statement, p.statement.line);
  again.flushStatement();
  // What the declaration held is now read by nothing.
  if (declaration.writes?.length === 1) declaration.writes = [];
  p.block.variables.set(name, { holders: [{ table }], assigned: true, cursor, isOpen: true });
  restore();
}

/** `OPEN c(1)` and `OPEN c FOR SELECT …` */
export function readOpen(p: Parser): void {
  p.next();
  const name = p.isName() || p.kind === Kind.Variable || p.is(":") ? readCursorName(p) : "";
  while (p.take("no") || p.take("scroll"));
  if (p.take("for")) readCursorQuery(p, name);
  else open(p, name);
  skipStatement(p);
}

const DIRECTIONS = words(
  "next prior first last absolute relative forward backward all current before after sensitive insensitive",
);

/** What comes before a cursor's name in FETCH: `RELATIVE n + 1 FROM`, `PRIOR`, `100`, `NEXT FROM GLOBAL`. */
function skipDirection(p: Parser): void {
  const isLast = (): boolean => p.peekKind() === Kind.End || /^(?:into|bulk|for|;)$/.test(p.peek());
  const mayBeName = p.isName() || p.kind === Kind.Variable || p.is(":");
  if (DIRECTIONS.has(p.word) || !mayBeName || /^(?:from|in)$/.test(p.peek()))
    while (!p.is("from") && !p.is("in") && !isLast() && p.peek() !== ".") p.skip();
  if (!p.take("from")) p.take("in");
  if (p.is("global") && !isLast()) p.next();
}

/** `FETCH NEXT FROM c INTO a, b` */
export function readFetch(p: Parser): void {
  const line = p.line();
  p.next();
  skipDirection(p);
  const name = readCursorName(p);
  p.takeAll("bulk", "collect");
  // Db2's `FOR 10 ROWS`
  if (p.is("for") && p.peek(2) === "rows") p.next(3);
  if (p.take("into")) {
    const holders = holdersOf(p, name);
    const names = readVariableNames(p);
    const [only, ...others] = holders.map(({ table }) => selectAll(tableSource({ name: table, line })));
    if (only) assignVariables(p, names, others.length > 0 ? { kind: "set", branches: [only, ...others] } : only);
  }
  skipStatement(p);
}
