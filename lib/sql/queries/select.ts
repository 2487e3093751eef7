import type { Select } from "../../model/query.ts";
import { readExpressionList } from "../expressions/expression.ts";
import { Terms } from "../expressions/terms.ts";
import { hashOf } from "../fingerprint.ts";
import { addImplicitTables } from "../from/implicit-tables.ts";
import { resolveImplicitUnnests } from "../from/implicit-unnest.ts";
import { readFrom } from "../from/joins.ts";
import { words } from "../keywords.ts";
import { addClause, addFingerprint, selectOf } from "../lowering.ts";
import type { Parser } from "../parser.ts";
import { addRecordSources } from "../scripts/records.ts";
import { Kind } from "../tokens.ts";
import { expandAliases, outputAliases } from "./aliases.ts";
import { readQueryTail, readSelectClauses } from "./clauses.ts";
import { readInto } from "./into.ts";
import { readOutputs } from "./outputs.ts";

const HINTS = words(`
  high_priority straight_join sql_small_result sql_big_result sql_buffer_result sql_cache sql_no_cache
  sql_calc_found_rows`);

/** `SELECT … FROM …`, or `FROM … [SELECT …]`. */
export function readSelect(p: Parser): Select {
  const select = selectOf([], []);
  const candidates = p.pathCandidates.length;
  const aliases = p.innerAliases.length;
  const line = p.line();
  p.selects++;
  if (p.take("from")) readFrom(p, select);
  if (p.is("select")) readSelectBody(p, select);
  else {
    select.outputs.push({ star: true, line });
    readSelectClauses(p, select, p.aggregates.length);
  }
  resolveImplicitUnnests(p, select.from, candidates);
  if (--p.selects === 0 && p.awaitingSources.length > 0)
    for (const waiting of p.awaitingSources.splice(0)) waiting.from = structuredClone(select.from);
  if (p.block.variables.size > 0) addRecordSources(p, select);
  if (p.syntax.implicitTables && p.queryDepth === (p.wordAt(p.statementStart) === "insert" ? 2 : 1))
    addImplicitTables(select, [], false);
  if (p.syntax.aliasesFirst || p.innerAliases.length > aliases) {
    readQueryTail(p, select);
    const named = p.syntax.aliasesFirst ? [...p.namedExpressions, ...outputAliases(select)] : [];
    expandAliases(p, select, [...named, ...p.innerAliases.splice(aliases)]);
  }
  return select;
}

/** From SELECT on, into a select whose sources may have been read already. */
export function readSelectBody(p: Parser, select: Select): void {
  const aggregates = p.aggregates.length;
  p.expect("select");
  readQuantifiers(p, select);
  const isValue = p.peek(-1) === "value";
  // PL/pgSQL lets INTO come first.
  if (p.is("into") && p.block.open > 0) readInto(p);
  if (isValue && p.is("struct") && p.peek() === "(" && p.wordAt(p.after(p.at + 1)) === "from") {
    p.next(2);
    select.outputs = readOutputs(p);
    p.expect(")");
  } else if (isValue) {
    // The fields of what `SELECT AS VALUE` gives are its columns.
    select.outputs = readOutputs(p).map((value) => ("star" in value ? value : { star: true, line: value.line, value }));
  } else if (!p.is("from") || !p.syntax.emptySelects) select.outputs = readOutputs(p);
  if (p.word === "into" || p.word === "bulk") readInto(p);
  if (p.take("from")) readFrom(p, select);
  readSelectClauses(p, select, aggregates);
}

export function readQuantifiers(p: Parser, select: Select): void {
  for (;;) {
    if (p.word === "distinct" || p.word === "distinctrow" || (p.word === "unique" && p.isName(1))) {
      p.next();
      addFingerprint(select, hashOf("distinct"));
      if (p.takeAll("on", "(")) {
        const terms = new Terms(p);
        addClause(select, terms.clause("group", readExpressionList(p, terms)));
        p.expect(")");
      } else select.distinct = true;
    } else if (p.word === "top") {
      if (!readTop(p, select)) return;
    } else if (p.word === "as") {
      p.next();
      addFingerprint(select, p.takeFingerprint());
    } else if (p.word === "with" && p.peek(2) === "options") p.moveTo(p.after(p.at + 3));
    else if (p.syntax.attributes && p.take("normalize")) {
      if (p.take("on")) while (/^(?:meets|or|overlaps)$/.test(p.word)) p.next();
    } else if (!p.take("all") && !p.takeAny(HINTS)) return;
  }
}

/** `TOP (10) PERCENT WITH TIES` */
export function readTop(p: Parser, select: Select): boolean {
  if (!p.is("top") || (p.peek() !== "(" && p.peekKind() !== Kind.Number && p.peekKind() !== Kind.Variable))
    return false;
  p.next();
  const inParentheses = p.is("(") && p.peek(2) === ")";
  if (inParentheses) p.next();
  addFingerprint(select, p.skip());
  if (inParentheses) p.next();
  if (p.take("percent")) addFingerprint(select, hashOf("percent"));
  if (p.takeAll("with", "ties")) addFingerprint(select, hashOf("ties"));
  return true;
}
