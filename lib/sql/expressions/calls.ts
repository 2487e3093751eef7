import { hashOf, mix, mixWord, STAR } from "../fingerprint.ts";
import { AGGREGATES, RESERVED, words } from "../keywords.ts";
import { selectAll, tableSource } from "../lowering.ts";
import { isBareAlias, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { markTerms, readInnerAlias } from "../queries/aliases.ts";
import { Kind } from "../tokens.ts";
import { isAttributeWord } from "./attributes.ts";
import { readDictionaryLookup } from "./dictionaries.ts";
import { readExpression } from "./expression.ts";
import { keywordArgument } from "./keyword-arguments.ts";
import { readLambda } from "./lambdas.ts";
import { readBareSubquery } from "./operands.ts";
import { readStar } from "./stars.ts";
import { carriersOfCall, type Part, placedAt, STRUCTURE_FUNCTIONS, valueStart } from "./structure.ts";
import type { Terms } from "./terms.ts";
import { readType } from "./types.ts";
import { readOver, readSortItems } from "./windows.ts";

const CASTS = words("cast try_cast safe_cast");
const LEADING_WORDS = words("distinct all unique both leading trailing key name document content model connection");
/** Inside a call, these go before another expression: `SUBSTRING(a FROM 2 FOR 3)`. */
const SEPARATORS = words(
  "from for in placing separator limit passing value default where similar format language : at",
);
/** Inside a call, these belong to options that name no column: `NULL ON EMPTY`, `WITH ARRAY WRAPPER`. */
const OPTION_WORDS = words(`
  ignore respect nulls null absent on error empty overflow truncate count with without conditional unconditional array
  object wrapper unique keys keep omit quotes scalar string true false unknown json pretty ascii strict conversion
  by ref content boolean mode natural language query expansion deterministic preserve strip whitespace indent no
  rename add fields encoding utf8 utf16 utf32 not`);

/** `STRUCT<a INT>(x)`: its first token, and the names that its type gives the arguments. */
interface TypedStruct {
  first: number;
  members: string[];
}

/** From the opening parenthesis of a call to the end of its FILTER, WITHIN GROUP and OVER clauses. */
export function readCall(p: Parser, terms: Terms, name: string, typed?: TypedStruct): number {
  const mark = p.enter();
  const { colonEnds, inEnds, unitEnds } = terms;
  terms.colonEnds = name.startsWith("json") && name.includes("object") && !p.syntax.stages;
  terms.inEnds = name === "position";
  terms.unitEnds = false;
  const keyword = keywordArgument(p, name);
  const parts: Part[] | undefined = typed || (STRUCTURE_FUNCTIONS.has(name) && p.peek(-1) === name) ? [] : undefined;
  const callStart = p.at - (p.peek(-2) === "." ? 3 : 1);
  const refs = terms.refs.length;
  const subqueries = terms.subqueries?.length;
  const stars = terms.stars?.length;
  if (p.syntax.clickhouseExpressions) readDictionaryLookup(p, terms, name);
  p.next();

  let fingerprint = hashOf(name);
  let columnName: string | undefined;
  for (let position = 0; p.word !== ")"; position++) {
    const start = p.syntax.aliasesFirst && !CASTS.has(name) ? markTerms(p, terms) : undefined;
    const first = parts ? valueStart(p) : 0;
    const firstRef = terms.refs.length;
    fingerprint = mix(fingerprint, p.at === keyword ? readKeyword(p) : readArgument(p, terms, name, position));
    const part = parts && { first, end: p.at, firstRef, endRef: 0, carriers: terms.carriersIn(first, p.at) };
    if (position === 0 && CASTS.has(name)) columnName = terms.name;
    if (p.word === "as" && start) readInnerAlias(p, terms, start, fingerprint);
    else if (name === "struct" && isBareAlias(p, SEPARATORS)) fingerprint = mixWord(fingerprint, p.name());
    if (p.word !== "," && p.word !== ")") fingerprint = mix(fingerprint, readArgumentTail(p, terms));
    if (part) parts.push({ ...part, endRef: terms.refs.length });
    if (!p.take(",")) break;
  }
  p.expect(")");
  terms.colonEnds = colonEnds;
  terms.inEnds = inEnds;
  terms.unitEnds = unitEnds;

  if (AGGREGATES.has(name)) terms.aggregates = true;
  // `quantile(0.9)(x)`
  if (p.word === "(" && p.syntax.clickhouseExpressions && p.peek() !== "select")
    fingerprint = mix(fingerprint, readCall(p, terms, name));
  if (p.kind === Kind.Word) fingerprint = readCallClauses(p, terms, fingerprint);
  if (!CASTS.has(name)) terms.enclose(name, refs, subqueries, stars);
  if (parts && typed)
    terms.carry(
      typed.first,
      p.at,
      parts.flatMap((part, index) => placedAt(typed.members[index], part)),
    );
  else if (parts) terms.carry(callStart, p.at, carriersOfCall(p, terms, name, parts));
  terms.name = columnName;
  p.leave(mark);
  return fingerprint;
}

/** A date part or a type: `WEEK(MONDAY)`, `varchar(10)`. */
function readKeyword(p: Parser): number {
  return p.kind === Kind.String ? p.takeFingerprint() : readType(p);
}

export function readArgument(p: Parser, terms: Terms, callee: string, position: number): number {
  let fingerprint = 0;
  if (p.peek(2) === "=>") p.take("variadic");
  if (p.isName() && (p.peek() === "=>" || p.peek() === ":=")) {
    fingerprint = hashOf(p.name());
    p.next();
  }
  if (isLeadingWord(p, callee)) {
    const isName = p.is("name") || p.is("model") || p.is("connection");
    if (!p.take("all")) fingerprint = mix(fingerprint, p.takeFingerprint());
    if (isName) return mixWord(fingerprint, readTableName(p).name);
  }
  if (p.word === "*" && p.peek() !== "columns") {
    const star = readStar(p);
    if (!callee.startsWith("count")) terms.addStar(star);
    return mix(fingerprint, STAR);
  }
  if (p.word === "*") p.next();
  if (p.word === "table" && (p.isName(1) || (p.peek() === "(" && p.peek(2) !== "select" && p.peek(2) !== "with"))) {
    p.next();
    const inParentheses = p.take("(");
    terms.addSubquery(selectAll(tableSource(readTableName(p))));
    if (inParentheses) p.expect(")");
    return mix(fingerprint, STAR);
  }
  if (p.word === "order" || p.word === "returning" || (p.word === "from" && callee === "trim")) return fingerprint;
  if (p.word === "absent" && p.peek() === "on") return fingerprint;
  const stars = terms.stars?.length;
  const value = readBareSubquery(p, terms) ?? readLambda(p, terms, callee, position) ?? readExpression(p, terms);
  // `count(t.*)` counts rows, as `count(*)` does.
  if (value === STAR && callee === "count" && p.peek(-1) === "*" && fingerprint === 0) {
    terms.stars = stars === undefined ? undefined : terms.stars?.slice(0, stars);
  }
  return fingerprint === 0 ? value : mix(fingerprint, value);
}

function isLeadingWord(p: Parser, callee: string): boolean {
  if (!LEADING_WORDS.has(p.word)) return false;
  const next = p.peek();
  if (p.is("distinct")) return true;
  if (p.is("key")) return callee.startsWith("json") && next !== "value" && (p.isName(1) || next === "");
  if (p.is("name") || p.is("document") || p.is("content"))
    return callee.startsWith("xml") && next !== "as" && (p.isName(1) || next === "");
  if (p.is("model") || p.is("connection"))
    return p.isName(1) && !RESERVED.has(next) && /^[.,)-]$/.test(p.peek(2)) && next !== "desc";
  return next !== "," && next !== ")" && (p.is("all") || p.is("unique") || callee === "trim");
}

/** What follows an argument's expression, up to the next comma. */
export function readArgumentTail(p: Parser, terms: Terms): number {
  let fingerprint = 0;
  while (!p.is(",") && !p.is(")")) {
    if (p.take("as") || p.take("returning") || p.take("using")) {
      fingerprint = mix(fingerprint, p.kind === Kind.String ? p.takeFingerprint() : readType(p));
    } else if (p.takeAll("order", "by") || p.takeAll("partition", "by") || p.takeAll("group", "by")) {
      fingerprint = mix(mixWord(fingerprint, "by"), readSortItems(p, terms));
    } else if (p.takeAll("character", "set") || p.take("charset") || p.take("collate"))
      fingerprint = mix(fingerprint, p.takeFingerprint());
    else if (p.take("having")) {
      if ((p.is("max") || p.is("min")) && p.peek() !== "(") fingerprint = mix(fingerprint, p.takeFingerprint());
      fingerprint = mix(fingerprint, readExpression(p, terms));
    } else if (p.takeAll("with", "single", "partition") || p.takeAll("format", "json"))
      fingerprint = mixWord(fingerprint, p.peek(-1));
    else if (SEPARATORS.has(p.word) && !/^(?:boolean|natural|mode)$/.test(p.peek())) {
      fingerprint = mix(fingerprint, p.takeFingerprint());
      if (!p.takeAll("by", "value") && !p.takeAll("by", "ref")) p.takeAll("time", "zone");
      fingerprint = mix(fingerprint, readExpression(p, terms));
    } else if (
      OPTION_WORDS.has(p.word) ||
      p.is("in") ||
      (p.syntax.attributes && isAttributeWord(p)) ||
      (fingerprint !== 0 && p.kind === Kind.String)
    )
      fingerprint = mix(fingerprint, p.takeFingerprint());
    else p.fail('"," or ")"');
  }
  return fingerprint;
}

export function readCallClauses(p: Parser, terms: Terms, call: number): number {
  let fingerprint = call;
  for (;;) {
    const next = p.peek();
    if (p.word === "over" && (next === "(" || (p.isName(1) && !RESERVED.has(next)))) {
      terms.aggregates = true;
      fingerprint = mix(fingerprint, readOver(p, terms));
    } else if (p.word === "filter" && next === "(") {
      p.next(2);
      p.take("where");
      fingerprint = mix(mixWord(fingerprint, "filter"), readExpression(p, terms));
      p.expect(")");
    } else if (p.takeAll("within", "group") || (p.word === "keep" && next === "(" && p.take("keep"))) {
      terms.aggregates = true;
      p.expect("(");
      while (!p.takeAll("order", "by")) fingerprint = mix(fingerprint, p.takeFingerprint());
      fingerprint = mix(fingerprint, readSortItems(p, terms));
      p.expect(")");
    } else if ((p.word === "ignore" || p.word === "respect") && next === "nulls") {
      fingerprint = mix(fingerprint, mix(p.takeFingerprint(), p.takeFingerprint()));
    } else if (
      p.word === "from" &&
      (next === "first" || next === "last") &&
      /^(?:over|ignore|respect)$/.test(p.peek(2))
    ) {
      fingerprint = mix(fingerprint, mix(p.takeFingerprint(), p.takeFingerprint()));
    } else if (p.word === "against" && next === "(") {
      p.next(2);
      terms.inEnds = true;
      fingerprint = mix(mix(fingerprint, readExpression(p, terms)), readArgumentTail(p, terms));
      terms.inEnds = false;
      p.expect(")");
    } else return fingerprint;
  }
}
