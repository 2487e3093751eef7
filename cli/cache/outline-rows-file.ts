import { readFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import type { OutlineRows, OutlineRowsStore } from "../../lib/graph/assemble/outline-rows.ts";
import { OUTLINE_ROWS_VERSION } from "../../lib/versions.generated.ts";
import { sha256 } from "./pack-files.ts";
import { replaceFile } from "./replace-file.ts";

const HEADER_BYTES = 256;
const headerOf = (body: Uint8Array): string => `${OUTLINE_ROWS_VERSION} ${sha256(body)}`.padEnd(HEADER_BYTES);

/** Spares `dag` the reading of every outline after each edit. Like the rest of the cache, losing it only costs time. */
export class OutlineRowsFile implements OutlineRowsStore {
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  get(): OutlineRows | undefined {
    try {
      const bytes = readFileSync(this.path);
      const body = bytes.subarray(HEADER_BYTES);
      return bytes.toString("latin1", 0, HEADER_BYTES) === headerOf(body) ? deserialize(body) : undefined;
    } catch {
      return undefined;
    }
  }

  put(rows: OutlineRows): void {
    try {
      const body = serialize(rows);
      replaceFile(this.path, Buffer.concat([Buffer.from(headerOf(body)), body]));
    } catch {
      // The next command makes them again.
    }
  }
}
