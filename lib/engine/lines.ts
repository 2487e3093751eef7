/**
 * An entry of an index is one line of text: a name, a member and a value, with a tab after each of the first two. Lines
 * sort as their entries do, so a page is searched and merged without parsing it.
 */

/** Joins the parts of a name or member. It sorts before any character of a path or an identifier. */
export const SEPARATOR = "\u0010";

const ESCAPE = "\u000e";
// biome-ignore lint/suspicious/noControlCharactersInRegex: these would break a line, or not survive as UTF-8
const UNSAFE = /[\u0000-\u000e\p{Surrogate}]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the same, and far quicker to rule out
const MAYBE_UNSAFE = /[\u0000-\u000e\ud800-\udfff]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character
const ESCAPED = /\u000e([0-9a-f]{4})/g;

const escaped = (text: string): string =>
  MAYBE_UNSAFE.test(text)
    ? text.replace(UNSAFE, (unsafe) => ESCAPE + unsafe.charCodeAt(0).toString(16).padStart(4, "0"))
    : text;

const unescaped = (text: string): string =>
  text.includes(ESCAPE) ? text.replace(ESCAPED, (_, code) => String.fromCharCode(Number.parseInt(code, 16))) : text;

/** What the lines of all of a name's members start with. */
export const namePrefix = (name: string): string => `${escaped(name)}\t`;

/** What a line starts with. Its value follows. */
export const lineKey = (name: string, member: string): string => `${escaped(name)}\t${escaped(member)}\t`;

const valueStart = (line: string): number => line.indexOf("\t", line.indexOf("\t") + 1) + 1;

export const keyOfLine = (line: string): string => line.slice(0, valueStart(line));
export const nameOfLine = (line: string): string => unescaped(line.slice(0, line.indexOf("\t")));
export const memberOfLine = (line: string): string =>
  unescaped(line.slice(line.indexOf("\t") + 1, valueStart(line) - 1));
export const valueOfLine = (line: string): string => line.slice(valueStart(line));

/** It sorts after the line of that key, whatever its value, and before the next. */
export const afterKey = (key: string): string => `${key}\uffff`;

/** A change that is only a key, and so ends in a tab, removes that key's line. */
export const isRemoval = (change: string): boolean => change.endsWith("\t");

/** The position of the first line that is not before `key`. */
export function firstFrom(lines: readonly string[], key: string): number {
  let low = 0;
  for (let high = lines.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((lines[middle] as string) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
