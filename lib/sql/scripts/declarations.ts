import { noteDefinition, readDefinition } from "../ddl/columns.ts";
import { readCreateTable } from "../ddl/create-table.ts";
import { isBuiltInType } from "../expressions/keyword-arguments.ts";
import { readType } from "../expressions/types.ts";
import { words } from "../keywords.ts";
import { readColumnList, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readQuery, startsAnyQuery } from "../queries/query.ts";
import { readRoutine } from "../routines/definition.ts";
import { columnsOfType } from "../routines/parameters.ts";
import { Kind } from "../tokens.ts";
import { readAssignedResult } from "./async.ts";
import { readCursor } from "./cursors.ts";
import { readSearchPath, startsSearchPath } from "./namespace.ts";
import { noteRecordType, readTypeDeclaration } from "./records.ts";
import { skipStatement } from "./skipping.ts";
import {
  assignVariables,
  declareVariable,
  readAssignedValue,
  readVariableName,
  readVariableNames,
} from "./variables.ts";

const METHOD_WORDS = words("not overriding final instantiable member static constructor map order");

export function readDeclare(p: Parser): void {
  p.next();
  if (p.takeAll("global", "temporary") && p.is("table")) {
    readCreateTable(p, new Set(["temporary"]));
    return;
  }
  p.takeAll("or", "replace");
  if (p.isName(1) && (p.is("variable") || p.is("var")) && p.peek(2) !== ";" && p.peek() !== "default") p.next();
  p.block.declaring = p.syntax.declareSections && p.kind !== Kind.Variable && p.hasLater("begin");
  if (!p.is("begin")) readDeclaration(p);
}

/** `a, b int DEFAULT 0`, `@a int = 1, @b int`, `@t TABLE (…)`, `c CURSOR FOR …` or a handler. */
export function readDeclaration(p: Parser): void {
  if (p.peek() === "handler") {
    readHandler(p);
    return;
  }
  if ((p.is("type") || p.is("subtype")) && p.peek(2) === "is") {
    readTypeDeclaration(p);
    return;
  }
  if (p.is("pragma") || /^(?:condition|exception|alias)$/.test(p.peek())) {
    if (p.peek() === "alias") declareVariable(p, p.word);
    skipStatement(p, 1);
    return;
  }
  while (METHOD_WORDS.has(p.word) && (METHOD_WORDS.has(p.peek()) || /^(?:function|procedure)$/.test(p.peek())))
    p.next();
  if (p.is("procedure") || p.is("function")) {
    readRoutine(p);
    return;
  }
  do {
    const isCursor = p.take("cursor");
    const names = readVariableNames(p);
    const [name = ""] = names;
    for (const declared of names) {
      p.block.inherited.delete(declared);
      declareVariable(p, declared);
    }
    p.take("as");
    if (p.is("constant")) p.block.constants.add(name);
    while (/^(?:constant|binary|insensitive|asensitive|no|scroll)$/.test(p.word) && p.isName(1)) p.next();
    if (isCursor || p.take("cursor")) readCursor(p, name);
    else if (p.takeAll("table", "(")) {
      p.next(-1);
      declareTableVariable(p, name);
    } else readTypeAndValue(p, names);
  } while (p.take(","));
}

/** From the definition of `@t TABLE (…)` on. */
export function declareTableVariable(p: Parser, name: string): void {
  const line = p.line();
  const definition = readDefinition(p);
  const { columns, generated } = definition;
  p.write({ name, line, mode: "declare", temporary: true, columns, ...(generated.length > 0 && { generated }) });
  noteDefinition(p, { name, line }, definition);
}

function readTypeAndValue(p: Parser, names: string[]): void {
  const [name = ""] = names;
  const line = p.line();
  if (name.startsWith("@") && p.isName() && (p.peek() === "." || !isBuiltInType(p.nameAt(p.at))) && p.peek() !== "(") {
    // `DECLARE @ids dbo.id_list`
    const columns = columnsOfType(p, readTableName(p).name);
    if (columns) p.write({ name, line, mode: "declare", temporary: true, columns });
    p.skipParentheses();
  } else if (p.isName() && !p.is("default")) readType(p);
  for (const name of names) noteRecordType(p, name);
  while (p.takeAll("character", "set") || p.take("charset") || p.take("collate")) p.next();
  p.takeAll("not", "null");
  if (!p.take("default") && !p.take(":=") && !p.take("=")) return;
  const first = p.at;
  p.expand(names.length * 100);
  for (const name of names) {
    p.moveTo(first);
    if (!readAssignedResult(p, name)) readAssignedValue(p, name);
  }
}

/** `CONTINUE HANDLER FOR NOT FOUND`, up to the statement that it runs. */
function readHandler(p: Parser): void {
  p.next(3);
  do {
    if (p.take("sqlstate")) p.take("value");
    else p.take("not");
    p.next();
  } while (p.take(","));
  p.block.branched = true;
  p.continues = true;
}

/** SET or LET: a variable, the search path, or a setting that carries no lineage. */
export function readSet(p: Parser): void {
  const declares = p.is("let");
  p.next();
  const isVariable = (p.is("var") || p.is("variable")) && p.peek() !== "=" && p.peek() !== ":=" && p.take(p.word);
  if (p.peek() !== "." && !p.take("session") && !p.take("local")) p.take("current");
  if (!declares && !isVariable && startsSearchPath(p)) readSearchPath(p);
  else if (declares) readDeclaration(p);
  else if (p.is("(")) readRowSet(p);
  else if (isAssignment(p, isVariable)) {
    do readAssignment(p);
    while (p.take(",") && isAssignment(p, isVariable));
    if (p.peek(-1) === ",") skipStatement(p);
  } else skipStatement(p, 1);
}

function isAssignment(p: Parser, isVariable: boolean): boolean {
  if (p.word.startsWith("@@")) return false;
  const assigns = p.peek() === "=" || p.peek() === ":=" || (p.peekKind() === Kind.Operator && p.peek(2) === "=");
  if (p.kind === Kind.Variable || isVariable || p.block.variables.has(p.word)) return assigns || p.peek() === ".";
  return assigns && (p.peek(3) === "select" || (p.syntax.colonVariables && p.isName()));
}

/** `x = value`, `x := value` or `@x += value` */
export function readAssignment(p: Parser): void {
  const first = p.at;
  const name = readVariableName(p);
  const isElement = p.is("[") || p.is("(") || p.tokens.words.slice(first, p.at).includes("(");
  while (p.is("[") || p.is("(")) p.skip();
  if (p.atEnd()) return;
  const isCompound = !p.is("=") && !p.is(":=");
  p.next(isCompound ? 2 : 1);
  if (p.take("cursor")) readCursor(p, name);
  else if (!readAssignedResult(p, name)) readAssignedValue(p, name, isCompound || isElement);
}

/** `SET (a, b) = (SELECT …)` */
function readRowSet(p: Parser): void {
  const names = readColumnList(p);
  p.expect("=");
  if (startsAnyQuery(p)) {
    assignVariables(p, names, readQuery(p));
    return;
  }
  p.take("struct");
  p.expect("(");
  for (const [index, name] of names.entries()) {
    if (index > 0) p.expect(",");
    readAssignedValue(p, name);
  }
  p.expect(")");
}
