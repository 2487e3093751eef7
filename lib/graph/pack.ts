import { mix } from "../model/hash.ts";
import type { Graph } from "./graph.ts";

// A checksum and a count of edge cells, the cells, then lines of JSON. No list is ever one string, to spare memory.
const HEADER = 2;
const ITEMS_PER_LINE = 500;
const NEWLINE = 10;

export function packGraph({ edges, ...rest }: Graph): Uint8Array {
  const encoder = new TextEncoder();
  const lines: Uint8Array[] = [];
  for (const [key, value] of Object.entries(rest)) {
    if (value === undefined) continue;
    const length = Array.isArray(value) ? Math.max(1, value.length) : 1;
    for (let start = 0; start < length; start += ITEMS_PER_LINE) {
      lines.push(
        encoder.encode(
          `${JSON.stringify([key, Array.isArray(value) ? value.slice(start, start + ITEMS_PER_LINE) : value])}\n`,
        ),
      );
    }
  }
  let offset = (HEADER + edges.length) * 4;
  const words = new Int32Array(Math.ceil(lines.reduce((size, line) => size + line.length, offset) / 4));
  const bytes = new Uint8Array(words.buffer);
  words[1] = edges.length;
  words.set(edges, HEADER);
  for (const line of lines) {
    bytes.set(line, offset);
    offset += line.length;
  }
  words[0] = checksum(words);
  return bytes;
}

/** Gives nothing for bytes that are damaged. */
export function unpackGraph(stored: Uint8Array): Graph | undefined {
  if (stored.length < HEADER * 4 || stored.length % 4 !== 0) return undefined;
  const bytes = stored.byteOffset % 4 === 0 ? stored : new Uint8Array(stored);
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  if (words[0] !== checksum(words)) return undefined;
  const edges = words.slice(HEADER, HEADER + (words[1] ?? 0));
  const fields: Record<string, unknown> = { edges };
  const decoder = new TextDecoder();
  for (
    let start = (HEADER + edges.length) * 4, end = bytes.indexOf(NEWLINE, start);
    end >= 0;
    start = end + 1, end = bytes.indexOf(NEWLINE, start)
  ) {
    const [key, value]: [string, unknown] = JSON.parse(decoder.decode(bytes.subarray(start, end)));
    const earlier = fields[key];
    if (Array.isArray(earlier) && Array.isArray(value)) earlier.push(...value);
    else fields[key] = value;
  }
  return fields as unknown as Graph;
}

function checksum(words: Int32Array): number {
  let hash = words.length;
  for (let index = 1; index < words.length; index++) hash = mix(hash, words[index] ?? 0);
  return hash;
}
