import type { Json } from "../model/task.ts";

export const WORD_BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...["yes", "Yes", "YES", "on", "On", "ON"].map((word) => [word, true] as const),
  ...["no", "No", "NO", "off", "Off", "OFF"].map((word) => [word, false] as const),
]);

const CONSTANTS: ReadonlyMap<string, Json> = new Map<string, Json>([
  ...["~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ...["true", "True", "TRUE"].map((word) => [word, true] as const),
  ...["false", "False", "FALSE"].map((word) => [word, false] as const),
]);

const DECIMAL = /^(?:0|-?[1-9]\d{0,14}|\d{1,15}\.\d+)$/;
const OTHER_NUMBER = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?|0x[\da-f]+|0o[0-7]+|[-+]?\.(?:inf|nan))$/i;

/** What an unquoted scalar means, or undefined for the rarer ways to write a number. */
export function plainValue(text: string, wordBooleans: boolean): Json | undefined {
  if (text.charCodeAt(0) <= 57) {
    if (DECIMAL.test(text)) return Number(text);
    return OTHER_NUMBER.test(text) ? undefined : text;
  }
  if (text.length > 5) return text;
  const constant = CONSTANTS.get(text);
  if (constant !== undefined) return constant;
  return (wordBooleans ? WORD_BOOLEANS.get(text) : undefined) ?? text;
}

/** The text between a pair of quotes, or undefined where it has an escape that JSON lacks. */
export function quotedValue(inside: string, quote: string): string | undefined {
  let text = inside;
  if (text.includes("\n")) {
    if (/\\\s|\n(?:---|\.\.\.)/.test(text)) return undefined;
    text = folded(text);
  }
  if (quote === "'") return text.replaceAll("''", "'");
  if (!text.includes("\\")) return text;
  try {
    return JSON.parse(`"${text}"`);
  } catch {
    return undefined;
  }
}

/** One line break becomes a space, and each blank line a break. */
function folded(text: string): string {
  return text.replace(/(?<! ) *\n[ \n]*/g, (gap) => "\n".repeat(gap.split("\n").length - 2) || " ");
}
