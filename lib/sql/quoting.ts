import type { Syntax } from "./dialects.ts";

const BACKSLASH = 92;
const AFTER_STRING = /[\s,);|]|^$/;

/** The offset past the quote that closes the one at `start`, or -1. A doubled quote stands for itself. */
export function quotedEnd(text: string, start: number, quote: number, escapes: Syntax["backslashEscapes"]): number {
  let escapedQuote = false;
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      if (text.charCodeAt(at + 1) !== quote) return at + 1;
      at++;
    } else if (code === BACKSLASH && escapes) {
      if (escapes === "guess" && text.charCodeAt(at + 1) === quote) {
        // `'C:\'` ends here, and `'it\'s'` does not.
        if (!escapedQuote && AFTER_STRING.test(text.charAt(at + 2))) return at + 2;
        escapedQuote = true;
      }
      at++;
    }
  }
  return -1;
}

export function tripleQuotedEnd(text: string, start: number): number {
  const quotes = text.slice(start, start + 3);
  for (let at = start + 3; at < text.length; at++) {
    if (text.charCodeAt(at) === BACKSLASH) at++;
    else if (text.startsWith(quotes, at)) return at + 3;
  }
  return -1;
}

export function endOf(text: string, closer: string, from: number): number {
  const at = text.indexOf(closer, from);
  return at < 0 ? -1 : at + closer.length;
}

export function blockCommentEnd(text: string, start: number, nested: boolean): number {
  if (!nested) return endOf(text, "*/", start + 2);
  let depth = 1;
  for (let at = start + 2; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 42 && text.charCodeAt(at + 1) === 47) {
      if (--depth === 0) return at + 2;
      at++;
    } else if (code === 47 && text.charCodeAt(at + 1) === 42) {
      depth++;
      at++;
    }
  }
  return -1;
}

/** Oracle's `q'[it's]'`, from its quote. */
export function alternativeQuotedEnd(text: string, quote: number): number {
  const opener = text.charAt(quote + 1);
  return endOf(text, `${")]}>"["([{<".indexOf(opener)] ?? opener}'`, quote + 2);
}

/** The content of a string or a quoted name. With `keepLines`, an escaped line break becomes a space. */
export function unquote(written: string, syntax: Syntax, keepLines = false): string {
  if (written.startsWith("$")) {
    const tag = written.indexOf("$", 1) + 1;
    return written.slice(tag, -tag);
  }
  const open = written.search(/['"`[]/);
  if (open < 0) return written;
  const prefix = written.slice(0, open).toLowerCase();
  if (prefix.endsWith("q")) return written.slice(open + 2, -2);
  const quote = written.charAt(written.length - 1);
  const width = syntax.tripleQuotes && written.length >= 6 && written.startsWith(quote.repeat(3), open) ? 3 : 1;
  const content = written.slice(open + width, -width);
  const isString = quote === "'" || (quote === '"' && syntax.doubleQuotedStrings);
  const plain = width === 1 ? content.replaceAll(quote + quote, quote) : content;
  if (!isString || prefix.includes("r") || !(syntax.backslashEscapes || prefix === "e")) return plain;
  return plain.replace(/\\([\\'"nrt])/g, (all, letter: string) => {
    if (!"nrt".includes(letter)) return letter;
    return keepLines ? " " : all;
  });
}
