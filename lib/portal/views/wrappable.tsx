import type { ComponentChildren } from "preact";

/** Lets a long name or path wrap after `separator`, rather than in the middle of a word. */
export function wrappable(text: string, separator: "." | "/"): ComponentChildren {
  return text.split(separator).flatMap((part, index) => (index ? [separator, <wbr key={index} />, part] : part));
}
