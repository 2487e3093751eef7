const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([0-7]{1,3})|([\n\\'"abfnrtv]))/g;
const CONTROL: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" };

/** The text between a Python string's quotes. An unknown escape keeps its backslash. */
export function unescaped(body: string): string {
  return body.replace(ESCAPE, (_, x?: string, u?: string, wide?: string, octal?: string, letter = "") => {
    const hex = x ?? u ?? wide;
    if (hex) return String.fromCodePoint(Number.parseInt(hex, 16));
    return octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (CONTROL[letter] ?? letter);
  });
}
