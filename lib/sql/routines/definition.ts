import { lastPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import type { Routine } from "../../model/routine.ts";
import { readDefinition } from "../ddl/columns.ts";
import { readOutput } from "../expressions/expression.ts";
import { readType, skipAngles } from "../expressions/types.ts";
import { STATEMENT_WORDS, words } from "../keywords.ts";
import { readColumnList, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { Block } from "../scripts/block.ts";
import { declareTableVariable } from "../scripts/declarations.ts";
import { withOwnSearchPath } from "../scripts/namespace.ts";
import { parserOfString } from "../scripts/quoted-sql.ts";
import { readStatements } from "../scripts/script.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { declareVariable, noteReads } from "../scripts/variables.ts";
import { Kind } from "../tokens.ts";
import type { Frame } from "./frames.ts";
import { borrowSpecification } from "./packages.ts";
import { bindParameters, readParameters } from "./parameters.ts";
import { readReturned } from "./results.ts";

const SQL_LANGUAGES = words("sql plpgsql");
export const BODY_WORDS = words("begin return select insert update delete merge declare call");

/** A procedure, function, macro or package, from that word on. Its body is read as statements of the file. */
export function readRoutine(p: Parser): void {
  // The body of an object type holds its methods as a package does.
  const kind = p.is("type") ? "package" : p.word;
  const first = p.at;
  p.next();
  const isBody = p.take("body");
  const isSpecification = kind === "package" && !isBody;
  p.takeAll("if", "not", "exists");
  const { name } = readTableName(p);
  const outer = p.block;
  const { routines } = p.reading;
  const parent = outer.declaring && routines.frame?.block === outer ? routines.frame : undefined;
  p.block = new Block();
  p.block.outer = outer;
  if (outer.declaring) p.block.inherit(outer);
  p.block.qualifiers.add(lastPart(name));
  const isProcedure = kind.startsWith("proc") || (kind === "macro" && p.syntax.abbreviations);
  const definedKind = isSpecification ? "package" : isProcedure ? "procedure" : "function";
  const frame = p.invoked ?? routines.define(p, definedKind, name, first, parent);
  p.invoked = undefined;
  frame.block = p.block;
  if (isBody) borrowSpecification(p, name);
  frame.parameters = readParameters(p, kind === "macro" && p.syntax.abbreviations ? ":" : "");

  const language = languageOf(p);
  const isSql = language === undefined || SQL_LANGUAGES.has(language);
  if (!isSql && kind.startsWith("proc"))
    p.untraced("unsupported", `the procedure ${name} is written in ${language}`, language);
  const introduced = skipToBody(p, frame);
  // A package's specification only announces its routines.
  if (!frame.binding && !isBody && (!p.atEnd() || !isSql)) declare(p, frame, isSql ? undefined : language);
  bindParameters(p, frame);
  if (p.statement.writes) p.flushStatement();
  if (kind === "macro" && p.is("(") && p.after(p.at) === p.at + 1) {
    openParentheses(p);
    return;
  }
  if (p.kind === Kind.String && isSql) withOwnSearchPath(p, first, () => readQuotedBody(p, kind));
  else if (isSql && !p.atEnd() && !p.is("external") && !p.is("language")) {
    p.block.declaring = introduced && startsDeclarations(p, kind);
    const isValue = kind === "macro" || (kind === "function" && introduced && !p.block.declaring && !startsBody(p));
    if (!isValue && !p.is("return")) {
      p.continues = true;
      p.block.returnsRows = kind === "function";
      // With no BEGIN, T-SQL's body runs to the end of the batch, and MySQL's is one statement.
      if (!p.is("begin") && !p.block.declaring && !p.is("declare") && !p.syntax.optionalSemicolons)
        p.block.isOneStatement = true;
      return;
    }
    p.take("return");
    readReturned(p);
  }
  p.block = outer;
  skipStatement(p);
}

function declare(p: Parser, { routine, parameters }: Frame, language: string | undefined): void {
  routine.parameters = parameters.map(({ name }) => name);
  if (parameters.some(({ isOut }) => isOut)) routine.hasOutParameters = true;
  if (language !== undefined) routine.language = language;
  p.reading.routines.declare(routine);
}

/** Offers a synonym or a table type, which has no body, to the files that use it. */
export function declareNamed(
  p: Parser,
  name: string,
  what: Pick<Routine, "kind" | "text" | "parameters" | "isPublic">,
): void {
  const { routines, namespace } = p.reading;
  const { line } = p.statement;
  routines.declare({
    ...what,
    name: qualified(name, namespace),
    dialect: routines.dialect,
    line,
    ...(namespace && { namespace }),
  });
}

/** After CREATE: `TYPE t AS TABLE (…)`. Other types hold no rows. */
export function readCreateType(p: Parser): void {
  p.next();
  const { name } = readTableName(p);
  if (p.is("as") && p.peek() === "table" && p.peek(2) === "(") {
    p.next(2);
    declareNamed(p, name, { kind: "type", text: "", parameters: readDefinition(p).columns });
  }
  skipStatement(p);
}

/** A body of statements in parentheses. */
export function openParentheses(p: Parser): void {
  p.expect("(");
  p.block.inParentheses = p.continues = true;
}

function startsBody(p: Parser): boolean {
  return STATEMENT_WORDS.has(p.word) && (!p.is("if") || p.syntax.optionalSemicolons);
}

/** Oracle declares straight after IS: `total number; BEGIN`. */
function startsDeclarations(p: Parser, kind: string): boolean {
  if (!p.syntax.declareSections || startsBody(p) || !p.isName() || !p.isName(1) || p.is("case")) return false;
  return kind === "package" || p.hasLater("begin");
}

/** LANGUAGE may come before or after a quoted body. */
function languageOf(p: Parser): string | undefined {
  for (let index = p.at; index < p.tokens.count && !/^(?:;|begin)$/.test(p.wordAt(index)); index = p.after(index)) {
    if (p.wordAt(index) === "language")
      return p.tokens
        .slice(index + 1)
        .replace(/['"]/g, "")
        .toLowerCase();
    if (p.wordAt(index) === "as" && p.tokens.kinds[index + 1] !== Kind.String && p.wordAt(index - 1) !== "execute")
      break;
  }
  return undefined;
}

/** Skips RETURNS and the other traits. Gives whether AS or IS led into the body. */
function skipToBody(p: Parser, frame: Frame): boolean {
  while (!p.atEnd()) {
    if (p.takeAll("execute", "as") || p.takeAll("exec", "as")) p.next();
    else if (p.take("as") || p.take("is")) return true;
    else if (p.takeAll("returns", "trigger")) {
      // Their table is named only by the trigger.
      if (!frame.binding) Object.assign(frame.routine, { needsCaller: true, hasEffects: true });
      for (const row of ["new", "old"]) {
        declareVariable(p, row);
        p.block.records.set(row, undefined);
      }
    } else if (p.is("returns") && p.peekKind() === Kind.Variable) {
      const name = p.peek();
      p.next(3);
      declareVariable(p, name);
      declareTableVariable(p, name);
      frame.results.push(name);
    } else if (p.is("returns") && p.peek() === "table" && p.peek(2) === "(") {
      p.next(2);
      const columns = readColumnList(p);
      if (columns.length > 0) frame.resultColumns = columns;
    } else if (p.takeAll("return", "self", "as")) p.next();
    else if (p.is("return") && p.syntax.declareSections && p.isName(1) && isReturnType(p)) {
      p.next();
      readType(p);
    } else if (p.is("<")) skipAngles(p);
    else if (
      BODY_WORDS.has(p.word) ||
      (p.peek() === ":" && p.isName()) ||
      (p.is("set") && p.peekKind() === Kind.Variable)
    )
      return false;
    else p.skip();
  }
  return false;
}

/** Oracle's `RETURN number IS`, as against `RETURN a IS NULL`. */
function isReturnType(p: Parser): boolean {
  let offset = 2;
  while (p.peek(offset) === "." || p.peek(offset) === "%") offset += 2;
  const next = p.peek(offset);
  if (next === "is") return !/^(?:not|null|true|false|distinct)$/.test(p.peek(offset + 1));
  return (
    /^(?:as|deterministic|pipelined|authid|parallel_enable|result_cache)$/.test(next) ||
    (next === ";" && p.block.outer?.declaring === true)
  );
}

function readQuotedBody(p: Parser, kind: string): void {
  p.flushStatement();
  const body = parserOfString(p);
  if (body.atEnd()) return;
  const isValue = kind === "function" && !STATEMENT_WORDS.has(body.word) && !body.is("<") && !body.word.startsWith("#");
  if (!isValue) {
    // In PL/pgSQL they are variables, which RETURN NEXT gives.
    const assigns = body.hasLater("next") ? p.reading.routines.frame?.resultColumns : undefined;
    for (const column of assigns ?? []) declareVariable(p, column);
    body.block.returnsRows = kind === "function";
    readStatements(body);
    return;
  }
  body.statement = p.statement;
  body.asPartOf(p, () => readReturned(body));
}

/** `DO $$ … $$` */
export function readDo(p: Parser): void {
  p.next();
  const language = languageOf(p);
  if (p.take("language")) p.next();
  if (p.kind !== Kind.String) noteReads(p, readOutput(p));
  else if (language !== undefined && !SQL_LANGUAGES.has(language))
    p.untraced("unsupported", `the block is written in ${language}`, language);
  else {
    const body = parserOfString(p);
    body.block = new Block();
    readStatements(body);
  }
  skipStatement(p);
}

/** A task, pipe, alert or event: its options, then the statement that it runs. */
export function readTask(p: Parser): void {
  const opener = p.is("event") ? "do" : p.is("alert") ? "then" : "as";
  while (!p.atEnd() && !(p.is(opener) && p.peek(-1) !== "execute")) p.skip();
  p.continues = p.take(opener);
}
