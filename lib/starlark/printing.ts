import { spendOnText } from "../jinja/python/budget.ts";
import type { Printer } from "../jinja/python/formatting.ts";
import { written } from "../jinja/python/printing.ts";
import type { Value } from "../jinja/python/values.ts";

function doubleQuoted(text: string): string {
  spendOnText(text.length * 2);
  return JSON.stringify(text);
}

const repr = (value: Value): string => written(value, doubleQuoted);

/** To SQL, Starlark's `"amount"` is a column where Python's `'amount'` is a constant. */
export const STARLARK: Printer = { repr, str: (value) => (typeof value === "string" ? value : repr(value)) };
