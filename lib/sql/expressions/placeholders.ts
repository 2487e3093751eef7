import type { Parser } from "../parser.ts";

const WHOLE_PLACEHOLDER = /^\$?[{(][^{}()]*[})]$/;

/** `${name}`, `{name}` or `$(name)`, with nothing joined to it. */
export function isWholePlaceholder(word: string): boolean {
  const first = word.charCodeAt(0);
  return (first === 36 || first === 123) && WHOLE_PLACEHOLDER.test(word);
}

/** `%s` and `%(name)s` */
export function isFormatPlaceholder(p: Parser): boolean {
  return p.word === "%" && p.touches(1) && (p.peek() === "s" || (p.peek() === "(" && p.peek(4) === "s"));
}

/** After these, a placeholder is taken for a value: `day = ${day}`, `LIMIT ${n}`. */
const BEFORE_VALUE = /^(?:[=<>]|[<>!]=|<>|==|<=>|i?like|rlike|between|limit|offset|top|interval|first|next)$/;

function isAssigned(p: Parser): boolean {
  if (p.peek(-1) !== "=") return false;
  if (p.peek(-3) === "set") return true;
  if (p.peek(-3) !== "," || p.selects > 0) return false;
  for (let at = p.statementStart; at < p.at; at++) if (p.wordAt(at) === "set") return true;
  return false;
}

function isValue(p: Parser): boolean {
  // ClickHouse's `{day: Date}`
  if (/^\{.*:/.test(p.tokens.slice(p.at))) return true;
  if (BEFORE_VALUE.test(p.peek(-1))) return !isAssigned(p);
  if (p.peek(-1) === "(") return /^(?:in|top|values)$/.test(p.peek(-2));
  return p.peek(-1) === "and" && p.peek(-3) === "between";
}

/** Notes the placeholder at the cursor, if its text could bring in a column. */
export function notePlaceholder(p: Parser): void {
  const isInChange = /^(?:update|merge|delete)$/.test(p.wordAt(p.statementStart));
  if ((p.selects === 0 && !isInChange) || p.quoting > 0 || isValue(p)) return;
  const name = /^\$?[{(](?:hive(?:var|conf):)?([\w.]+)[})]$/.exec(p.word)?.[1];
  if (name) p.reading.placeholders.push({ name, line: p.line() });
}
