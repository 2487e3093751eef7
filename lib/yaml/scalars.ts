import type { Json } from "../model/task.ts";

const WORD_BOOLEANS: ReadonlyMap<string, boolean> = new Map([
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
const INTEGER_11 = /^([-+]?)(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT_11 = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;

/** What an unquoted scalar means, or undefined for the rarer ways to write a number. */
export function plainValue(text: string, yaml11: boolean): Json | undefined {
  if (text.charCodeAt(0) <= 57) {
    if (DECIMAL.test(text)) return Number(text);
    if (yaml11) return number11(text) ?? text;
    return OTHER_NUMBER.test(text) ? undefined : text;
  }
  if (text.length > 5) return text;
  const constant = CONSTANTS.get(text);
  if (constant !== undefined) return constant;
  return (yaml11 ? WORD_BOOLEANS.get(text) : undefined) ?? text;
}

/** As PyYAML reads numbers: `010` is 8 and `1_000` is 1000, but `08` and `1e3` are none. */
function number11(text: string): number | undefined {
  if (FLOAT_11.test(text)) return Number(text.replaceAll("_", ""));
  const [, sign, digits] = INTEGER_11.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const sixtieths = digits
    .replaceAll("_", "")
    .replace(/^0(?=\d)/, "0o")
    .split(":");
  const size = sixtieths.reduce((sum, part) => sum * 60 + Number(part), 0);
  // As text, one that is too long keeps all its digits.
  if (!Number.isSafeInteger(size)) return undefined;
  return sign === "-" ? 0 - size : size;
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
