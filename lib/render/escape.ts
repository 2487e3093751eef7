/** One line with no control characters, so that a name or an expression cannot steer a terminal. */
export function oneLine(text: string): string {
  return text.replace(/(?<!\s)\s*\n\s*|\t/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");
}

/** For the inside of a quoted string in DOT. */
export const dotText = (text: string): string => oneLine(text).replace(/["\\]/g, "\\$&");

/** For the inside of a quoted label in Mermaid, which would otherwise read HTML and Markdown there. */
export function mermaidText(text: string): string {
  return oneLine(text).replace(/[^\p{L}\p{N} _.,/@-]/gu, (character) => `#${character.codePointAt(0)};`);
}
