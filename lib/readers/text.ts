import type { Reader } from "./reader.ts";

/** For files that mean nothing until they are rendered or evaluated with others. */
export const textReader: Reader<string> = { name: "text", read: (text) => text };
