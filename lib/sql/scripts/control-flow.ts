/** The heads of branches and loops are read and dropped, and the statements inside read in order. */
import { readOutput } from "../expressions/expression.ts";
import { words } from "../keywords.ts";
import type { Parser } from "../parser.ts";
import { readQuery, startsAnyQuery } from "../queries/query.ts";
import { noteResult, readReturned, readReturnedValue } from "../routines/results.ts";
import { Kind } from "../tokens.ts";
import { readCursorQuery, readLoopCursor, startsLoopCursor } from "./cursors.ts";
import { beginLoop, noteBranchInLoops, repeatLoop } from "./loops.ts";
import { readExecute, readExecutedQuery } from "./quoted-sql.ts";
import { endsSkipping, skipStatement } from "./skipping.ts";
import { declareVariable, holdRows, noteReads, readAssignedValue } from "./variables.ts";

const TRANSACTIONS = words(
  "transaction tran work distributed deferred immediate exclusive isolation read name dialog conversation",
);
const LOOP_ENDINGS = words("loop while for repeat");
const ENDINGS = words("if loop while for repeat case try catch");

export function readBegin(p: Parser): void {
  p.next();
  if (p.atEnd() || (TRANSACTIONS.has(p.word) && p.peek() !== ":=")) {
    skipStatement(p);
    return;
  }
  p.takeAll("statement", "set");
  if (!p.take("try") && !p.take("catch")) p.block.open++;
  p.take("not");
  if (p.take("atomic") && p.take("with")) p.skipParentheses();
  p.block.declaring = false;
  if (p.block.openIfs === 0) p.block.isOneStatement = false;
  p.continues = true;
}

export function readEnd(p: Parser): void {
  if (p.peek() === "if") for (const write of p.block.afterIf.splice(0)) p.write(write);
  p.next();
  // A section of a compound trigger: `END BEFORE EACH ROW;`
  if (/^(?:before|after|instead)$/.test(p.word) && p.isName(1)) while (!p.atEnd()) p.skip();
  const closesControl =
    ENDINGS.has(p.word) && !(p.syntax.optionalSemicolons && /^(?:if|while)$/.test(p.word) && p.peek() !== ";");
  const loop = p.block.loops.at(-1);
  const closesLoop = closesControl ? LOOP_ENDINGS.has(p.word) : loop?.openBegins === p.block.open;
  if (closesLoop && repeatLoop(p)) return;
  if (closesControl) {
    const isLast = p.block.isOneStatement && p.is("if") && --p.block.openIfs === 0;
    if (isLast) p.block = p.block.outer ?? p.block;
    p.next();
  } else if (--p.block.open <= 0 && p.block.openIfs === 0 && p.block.outer && !p.syntax.equalsAliases)
    p.block = p.block.outer;
  if (p.isName() && (p.peek() === ";" || p.peekKind() === Kind.End) && !p.startsLine()) p.next();
  p.continues = true;
}

/** IF, ELSIF, WHILE, UNTIL and CASE, up to the first statement that they guard. */
export function readCondition(p: Parser): void {
  if (p.is("if") && p.block.isOneStatement) p.block.openIfs++;
  const isLoop = p.is("while");
  p.next();
  if (!p.is("when")) noteReads(p, readOutput(p));
  const hasOpener = p.take("then") || p.take("do") || p.take("loop");
  branch(p);
  if (isLoop && hasOpener) beginLoop(p);
  else if (isLoop && p.is("begin") && p.peek() !== "try" && !TRANSACTIONS.has(p.peek())) {
    readBegin(p);
    beginLoop(p, p.block.open);
  }
}

/** An arm of a CASE statement, or a handler: `WHEN no_data_found THEN`. */
export function readArm(p: Parser): void {
  p.next();
  if (p.is("sqlstate")) while (!p.is("then")) p.skip();
  else {
    do noteReads(p, readOutput(p));
    while (p.take(","));
  }
  p.expect("then");
  branch(p);
}

/** ELSE, LOOP, REPEAT and EXCEPTION. */
export function readBranchWord(p: Parser): void {
  const isLoop = LOOP_ENDINGS.has(p.word);
  p.next();
  branch(p);
  if (isLoop) beginLoop(p);
}

function branch(p: Parser): void {
  noteBranchInLoops(p.block);
  p.block.branched = true;
  p.continues = true;
}

/** `FOR r IN (SELECT …) DO`, `FOR r AS SELECT … DO`, `FOR i IN 1..10 LOOP` and FORALL. */
export function readFor(p: Parser): void {
  const isForAll = p.is("forall");
  p.next();
  const name = startsAnyQuery(p) ? "row" : p.name();
  declareVariable(p, name);
  if (!p.take("in")) p.take("as");
  if (p.peek() === "cursor" && p.peek(2) === "for") p.next(3);
  if (startsAnyQuery(p) || p.is("execute")) readCursorQuery(p, name);
  else if (p.take("array")) readAssignedValue(p, name);
  else if (!isForAll && startsLoopCursor(p)) readLoopCursor(p, name);
  while (!p.take("loop") && !p.take("do") && !(isForAll && /^(?:insert|update|delete|merge|execute)$/.test(p.word)))
    p.skip();
  branch(p);
  if (!isForAll) beginLoop(p);
}

export function readReturn(p: Parser): void {
  p.next();
  if (p.takeAll("query", "execute")) {
    p.next(-1);
    const query = readExecutedQuery(p, true);
    if (query) noteResult(p, holdRows(p, "result", query));
    else readExecute(p);
  } else if (
    p.take("query") ||
    (startsAnyQuery(p) && !p.is("table") && !(p.startsLine() && p.is("select") && p.block.open > 0))
  ) {
    readReturned(p);
  } else if (p.is("table") && p.peek() !== "(") skipStatement(p);
  else {
    p.take("next");
    if (!p.atEnd() && !endsSkipping(p) && !p.is("end")) readReturnedValue(p);
  }
}

/** Oracle's `PIPE ROW (r)` */
export function readPipeRow(p: Parser): void {
  p.next();
  readReturnedValue(p);
}

/** `PERFORM f(x) FROM t` is a SELECT whose rows are dropped. */
export function readPerform(p: Parser): void {
  p.tokens.words[p.at] = "select";
  p.moveTo(p.at);
  holdRows(p, "result", readQuery(p));
}

/** `ASSERT (SELECT …) > 0 AS 'message'` */
export function readAssert(p: Parser): void {
  p.next();
  noteReads(p, readOutput(p));
  skipStatement(p);
}

/** `retry:` or `<<retry>>` */
export function takeLabel(p: Parser): boolean {
  if (p.isName() && p.peek() === ":") p.next(2);
  else if (p.is("<") && p.peek() === "<" && p.peek(4) === ">") {
    p.block.qualifiers.add(p.peek(2));
    p.next(5);
  } else return false;
  p.continues = true;
  return true;
}
