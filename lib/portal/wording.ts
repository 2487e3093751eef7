/** `count(1200, "table")` is "1,200 tables". */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function dateOf(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function shortCommit(ref: string): string {
  return /^[\da-f]{20,}$/i.test(ref) ? ref.slice(0, 7) : ref;
}

/** An expression starts in mid-line, so all its lines but the first carry the file's indentation. */
export function outdented(expression: string): string {
  const indents = expression.match(/\n[ \t]*(?=\S)/g) ?? [];
  const [least] = indents.sort((a, b) => a.length - b.length);
  return least ? expression.replaceAll(least, "\n") : expression;
}
