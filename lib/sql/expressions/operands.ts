import { fieldsOfType, topFields } from "../../model/struct-types.ts";
import { COLUMN, hashOf, mix, mixWord, STAR, SUBQUERY } from "../fingerprint.ts";
import { CONSTANTS, LITERAL_TYPES, RESERVED, words } from "../keywords.ts";
import { nameFromText, readColumnList, readDottedName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { markTerms, readInnerAlias } from "../queries/aliases.ts";
import { readQuery, readSubquery, startsQuery, startsSubquery } from "../queries/query.ts";
import { readKnownText } from "../scripts/known-text.ts";
import { useVariable } from "../scripts/variables.ts";
import { Kind } from "../tokens.ts";
import { startsAttributes } from "./attributes.ts";
import { readCall } from "./calls.ts";
import { readArray, readBraces } from "./collections.ts";
import { readTableOperand } from "./dictionaries.ts";
import { readExpression, readExpressionList } from "./expression.ts";
import { readInterval } from "./intervals.ts";
import { isFormatPlaceholder, isWholePlaceholder, notePlaceholder } from "./placeholders.ts";
import { addColumn, readReference } from "./references.ts";
import { readColumnsMatch } from "./stars.ts";
import type { Terms } from "./terms.ts";
import { readType, skipAngles } from "./types.ts";
import { readOver } from "./windows.ts";

const SPECIAL = words(`
  case with values value exists interval array struct range map next current columns identifier timestamp time double u
  getvariable`);
const SPECIAL_REGISTERS = words("date time timestamp timezone schema user server path sqlid");
const STATIC_TYPES = words("geography geometry hierarchyid");

export function readOperand(p: Parser, terms: Terms): number {
  if (p.kind === Kind.Word) return readWord(p, terms);
  if (p.kind === Kind.QuotedName) return readReference(p, terms);
  if (p.word === "(") return readParentheses(p, terms);
  const fingerprint = readValue(p, terms);
  if (fingerprint !== COLUMN) terms.name = undefined;
  return fingerprint;
}

function readValue(p: Parser, terms: Terms): number {
  switch (p.kind) {
    case Kind.Number:
      if (p.syntax.prefixAliases && p.peek(-1) === "#") terms.refs.push([`#${p.tokens.slice(p.at)}`]);
      return p.takeFingerprint();
    case Kind.String: {
      let fingerprint = p.takeFingerprint();
      // Teradata's `'0A'XC`
      if (p.syntax.attributes && p.touches() && /^x[cbi]/.test(p.word))
        fingerprint = mix(fingerprint, p.takeFingerprint());
      // Adjacent strings are one, but `SELECT 'a' 'b'` may also name its column: either way no column is read.
      while (p.isKind(Kind.String) || p.take("uescape")) fingerprint = mix(fingerprint, p.takeFingerprint());
      return fingerprint;
    }
    case Kind.Variable:
      return readVariable(p, terms);
  }
  if (p.word === "[") return readArray(p, terms);
  if (p.word === "{") return readBraces(p, terms);
  if (p.word === "?") return mix(p.takeFingerprint(), p.kind === Kind.Number && p.touches() ? p.takeFingerprint() : 0);
  if (isFormatPlaceholder(p)) return mix(mix(p.takeFingerprint(), p.skipParentheses()), p.takeFingerprint());
  if ((p.word !== ":" && p.word !== "&") || !p.touches(1)) p.fail("an expression");
  p.next();
  if (p.kind !== Kind.Word) {
    // `:1`, and psql's `:'name'`
    const name = `:${(p.kind === Kind.String ? p.content() : p.tokens.slice(p.at)).toLowerCase()}`;
    const fingerprint = p.takeFingerprint();
    return useVariable(p, terms, [name]) ?? fingerprint;
  }
  const path = readDottedName(p);
  // The fields of USING and a macro's parameters are never meant by a bare name.
  if (p.block.variables.has(`:${path[0]}`)) path[0] = `:${path[0]}`;
  return useVariable(p, terms, path) ?? hashOf(path.join("."));
}

function readVariable(p: Parser, terms: Terms): number {
  const { word } = p;
  p.next();
  if (p.syntax.stages && /^\$\d/.test(word)) return addColumn(terms, [word]);
  const name = p.block.variables.has(word) || !word.startsWith("$") ? word : word.slice(1);
  return useVariable(p, terms, [name]) ?? hashOf(word);
}

function readWord(p: Parser, terms: Terms): number {
  const { word } = p;
  const next = p.peek();
  const table = p.syntax.clickhouseExpressions ? readTableOperand(p, terms) : undefined;
  if (table !== undefined) return table;
  if (next === ".") return readReference(p, terms);
  if (isWholePlaceholder(word)) notePlaceholder(p);
  if (
    next === "::" &&
    p.peek(3) === "(" &&
    (p.syntax.equalsAliases || (STATIC_TYPES.has(word) && p.syntax.optionalSemicolons))
  ) {
    // `geography::Point(a, b, 4326)`
    p.next(2);
    return mixWord(readCall(p, terms, `.${p.name()}`), word);
  }
  let fingerprint = SPECIAL.has(word) ? readSpecialForm(p, terms) : undefined;
  if (fingerprint === undefined) {
    if (RESERVED.has(word) && !(p.syntax.clickhouseExpressions && next === "(" && /^(?:and|or)$/.test(word)))
      p.fail("an expression");
    if (next === "(" && !(p.syntax.attributes && isAttributedConstant(p))) return readReference(p, terms);
    if (p.syntax.constants.has(word) && !startsTypedLiteral(p)) {
      terms.name = word;
      return p.takeFingerprint();
    }
    if (CONSTANTS.has(word) || isWholePlaceholder(word)) fingerprint = p.takeFingerprint();
    else if (startsTypedLiteral(p)) fingerprint = mix(p.takeFingerprint(), readValue(p, terms));
    else return readReference(p, terms);
  }
  if (fingerprint !== COLUMN && fingerprint !== STAR) terms.name = undefined;
  return fingerprint;
}

/** `DATE (FORMAT 'YYYY')`, as against the call `DATE(a)`. */
function isAttributedConstant(p: Parser): boolean {
  if (!p.syntax.constants.has(p.word) && !CONSTANTS.has(p.word)) return false;
  p.next();
  const found = startsAttributes(p);
  p.next(-1);
  return found;
}

/** `DATE '2024-05-01'`, `DATE :day` and `UINT256 '0'` */
function startsTypedLiteral(p: Parser): boolean {
  if (p.peekKind() === Kind.String) return p.syntax.typedLiterals || LITERAL_TYPES.has(p.word);
  return p.peek() === ":" && !p.touches(1) && p.touches(2) && LITERAL_TYPES.has(p.word);
}

/** Forms that start with a word which, but for CASE, may also be a column. */
function readSpecialForm(p: Parser, terms: Terms): number | undefined {
  const next = p.peek();
  switch (p.word) {
    case "case":
      return readCase(p, terms);
    case "with":
      return next === "(" && p.peek(3) === "as" ? readWithExpression(p, terms) : undefined;
    case "exists": {
      if (next !== "(" || !startsSubquery(p, p.at + 1)) return undefined;
      p.next();
      terms.exists ??= [];
      terms.exists.push(readSubquery(p));
      return mixWord(SUBQUERY, "exists");
    }
    case "values":
    case "value": {
      if (p.refusedRow === undefined || next !== "(") return undefined;
      p.next();
      return addColumn(terms, [p.refusedRow, ...readColumnList(p)]);
    }
    case "interval":
      return readInterval(p, terms);
    case "array":
    case "struct":
    case "range":
    case "map":
      return readConstructor(p, terms);
    case "next": {
      if (!p.takeAll("next", "value", "for")) return undefined;
      const sequence = hashOf(readDottedName(p).join("."));
      return p.is("over") ? mix(sequence, readOver(p, terms)) : sequence;
    }
    case "current":
      if (p.takeAll("current", "of")) return hashOf(p.name());
      return SPECIAL_REGISTERS.has(next) ? mix(p.takeFingerprint(), p.takeFingerprint()) : undefined;
    case "columns":
      if (next !== "(") return undefined;
      terms.addStar(readColumnsMatch(p));
      terms.name = "*";
      return STAR;
    case "identifier":
      return next === "(" ? readComputedColumn(p, terms) : undefined;
    case "getvariable": {
      if (next !== "(" || p.peekKind(2) !== Kind.String || p.peek(3) !== ")") return undefined;
      p.next(2);
      const name = p.string().toLowerCase();
      p.next();
      return useVariable(p, terms, [name]) ?? hashOf(name);
    }
    case "u":
      return next === "&" && p.touches(1) && p.touches(2) && p.peekKind(2) === Kind.String
        ? mix(mix(p.takeFingerprint(), p.takeFingerprint()), readValue(p, terms))
        : undefined;
    default: {
      const isLongType = next === "precision" || ((next === "with" || next === "without") && p.peek(2) === "time");
      return isLongType ? mix(readType(p), p.takeFingerprint()) : undefined;
    }
  }
}

function readConstructor(p: Parser, terms: Terms): number | undefined {
  const { word } = p;
  const next = p.peek();
  if (next === (word === "map" ? "{" : "[") && (word === "map" || word === "array")) {
    const first = p.at;
    const fingerprint = mix(p.takeFingerprint(), readValue(p, terms));
    if (word === "array") terms.carry(first, p.at, terms.carriersIn(first + 1, p.at));
    return fingerprint;
  }
  if (next !== "<" || (word === "range" && !/^(?:date|datetime|timestamp)>$/.test(p.peek(2) + p.peek(3))))
    return undefined;
  if (word === "map") return undefined;
  const first = p.at;
  const fingerprint = mix(p.takeFingerprint(), skipAngles(p));
  if (!p.is("(")) return mix(fingerprint, readValue(p, terms));
  const type = Array.from({ length: p.at - first }, (_, offset) => p.nameAt(first + offset));
  const typed = word === "struct" ? { first, members: topFields(fieldsOfType(type)) } : undefined;
  return mix(fingerprint, readCall(p, terms, word, typed));
}

function readComputedColumn(p: Parser, terms: Terms): number {
  const open = p.at + 1;
  p.next(2);
  const text = readKnownText(p);
  if (text !== undefined && p.take(")")) {
    return p.is("(") ? readCall(p, terms, text) : addColumn(terms, nameFromText(text, 0).name.split("."));
  }
  p.moveTo(open);
  const fingerprint = p.skip();
  p.untraced("run-time", `the column ${p.textFrom(open - 1)} is known only at run time`, p.textFrom(open - 1));
  return fingerprint;
}

/** BigQuery's `WITH(net AS gross - tax, net * rate)`. */
function readWithExpression(p: Parser, terms: Terms): number {
  const mark = p.enter();
  const outer = p.parameters.length;
  let fingerprint = p.takeFingerprint();
  p.next();
  while (p.peek() === "as") {
    const name = p.name();
    p.next();
    fingerprint = mix(fingerprint, readExpression(p, terms));
    p.parameters.push(name);
    p.expect(",");
  }
  fingerprint = mix(fingerprint, readExpression(p, terms));
  p.expect(")");
  p.parameters.length = outer;
  p.leave(mark);
  return fingerprint;
}

function readCase(p: Parser, terms: Terms): number {
  const mark = p.enter();
  let fingerprint = p.takeFingerprint();
  if (!p.is("when")) fingerprint = mix(fingerprint, readExpression(p, terms));
  do {
    p.expect("when");
    fingerprint = mix(fingerprint, readExpressionList(p, terms));
    p.expect("then");
    fingerprint = mix(fingerprint, readExpression(p, terms));
  } while (p.is("when"));
  if (p.is("else")) fingerprint = mix(mix(fingerprint, p.takeFingerprint()), readExpression(p, terms));
  p.expect("end");
  p.leave(mark);
  return fingerprint;
}

function readParentheses(p: Parser, terms: Terms): number {
  if (startsSubquery(p, p.at)) {
    terms.addSubquery(readSubquery(p));
    terms.name = undefined;
    return SUBQUERY;
  }
  const mark = p.enter();
  const { colonEnds, inEnds } = terms;
  terms.colonEnds = terms.inEnds = false;
  p.next();
  let start = p.syntax.aliasesFirst ? markTerms(p, terms) : undefined;
  const first = p.at;
  let fingerprint = p.is(")") ? 0 : readExpression(p, terms);
  if (p.is(")") && fingerprint !== COLUMN) terms.carry(first - 1, p.at + 1, terms.carriersIn(first, p.at));
  while (!p.take(")")) {
    if (start && p.is("as")) readInnerAlias(p, terms, start, fingerprint);
    else if (p.take("as")) p.name();
    else if (!p.take(",")) p.fail('")"');
    else if (!p.is(")")) {
      start &&= markTerms(p, terms);
      fingerprint = mix(fingerprint, readExpression(p, terms));
    }
    terms.name = undefined;
  }
  terms.colonEnds = colonEnds;
  terms.inEnds = inEnds;
  p.leave(mark);
  return fingerprint;
}

/** A subquery with no parentheses of its own: `ARRAY(SELECT …)`. */
export function readBareSubquery(p: Parser, terms: Terms): number | undefined {
  if (!startsQuery(p, p.at)) return undefined;
  terms.addSubquery(readQuery(p));
  return SUBQUERY;
}
