import type { Blobs } from "./blobs.ts";
import { afterKey, firstFrom, isRemoval, keyOfLine } from "./lines.ts";
import { type PageRef, scanLines } from "./read-pages.ts";
import { merged, updateLines } from "./write-pages.ts";

/**
 * Changes to an index that are not merged into it yet. Each batch of scattered changes would rewrite most of a large
 * tree, so such batches are stored as trees of their own, and merged all at once.
 */
export interface StoredBacklog {
  /** Oldest first. */
  batches: PageRef[];
  /** The index has all their changes up to this key. */
  mergedUpTo: string;
}

/** The value of a removal. It is not JSON. */
const REMOVED = "-";
const CHUNK_BYTES = 1_000_000;
/** Among all the batches. */
const PAGES_READ_AHEAD = 400;

const asChange = (line: string): string => (line.endsWith(`\t${REMOVED}`) ? keyOfLine(line) : line);

export class Backlog {
  readonly stored: StoredBacklog;
  private readonly blobs: Blobs;
  private chunks: AsyncGenerator<string[]> | undefined;

  constructor(blobs: Blobs, { batches, mergedUpTo }: StoredBacklog = { batches: [], mergedUpTo: "" }) {
    this.blobs = blobs;
    this.stored = { batches, mergedUpTo };
  }

  /** The changes are sorted and have distinct keys. */
  async add(changes: readonly string[]): Promise<void> {
    const lines = changes.map((change) => (isRemoval(change) ? change + REMOVED : change));
    const batch = await updateLines(this.blobs, undefined, lines);
    if (batch) this.stored.batches = [...this.stored.batches, batch];
    this.stored.mergedUpTo = "";
    this.chunks = undefined;
  }

  /** The latest changes to the next keys in order, or nothing once all have been given. */
  async take(): Promise<string[] | undefined> {
    this.chunks ??= inOrder(this.blobs, this.stored);
    const { value, done } = await this.chunks.next();
    if (!done) this.stored.mergedUpTo = keyOfLine(value.at(-1) ?? "");
    return done ? undefined : value;
  }
}

/** Some lines of an index, and then those of each batch that have the same prefix, as they will be once merged. */
export function withBatches([own = [], ...batches]: readonly (readonly string[])[]): readonly string[] {
  return batches.reduce((lines, batch) => (batch.length > 0 ? merged(lines, batch.map(asChange)) : lines), own);
}

async function* inOrder(blobs: Blobs, { batches, mergedUpTo }: StoredBacklog): AsyncGenerator<string[]> {
  const readAhead = Math.ceil(PAGES_READ_AHEAD / batches.length);
  const cursors = batches.map((batch) => ({
    pages: scanLines(blobs, batch, "", mergedUpTo && afterKey(mergedUpTo), readAhead),
    lines: [] as string[],
    /** All its lines up to this key have been read. */
    reached: "" as string | undefined,
  }));
  for (let bytes = 0; ; ) {
    const open = cursors.filter(({ reached }) => reached !== undefined);
    const behind =
      open.length > 0 ? open.reduce((a, b) => ((a.reached ?? "") <= (b.reached ?? "") ? a : b)) : undefined;
    if (!behind || (bytes >= CHUNK_BYTES && behind.reached)) {
      const latest = new Map<string, string>();
      for (const { lines } of cursors) {
        const count = behind ? firstFrom(lines, afterKey(behind.reached ?? "")) : lines.length;
        for (const line of lines.splice(0, count)) latest.set(keyOfLine(line), asChange(line));
      }
      if (latest.size > 0) yield [...latest.values()].sort();
      if (!behind) return;
      bytes = 0;
    }
    const { value: page, done } = await behind.pages.next();
    behind.reached = done ? undefined : keyOfLine(page.at(-1) ?? "");
    for (const line of done ? [] : page) {
      behind.lines.push(line);
      bytes += line.length;
    }
  }
}
