import { createHash, randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BlobStore } from "../../lib/engine/blobs.ts";
import { batches } from "../../lib/model/batches.ts";

// A pack file is its blobs one after another, then an index of them, then the length of that index. The index is sorted
// entries of one width, each an id, an offset and a length, so it is binary-searched without parsing.
const TRAILER_BYTES = 4;
const [ID_WIDTH, NUMBER_WIDTH] = [64, 12];
const ENTRY_WIDTH = ID_WIDTH + 2 * NUMBER_WIDTH;
const WRITE_BYTES = 1_000_000;

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

interface Place {
  descriptor: number;
  offset: number;
  length: number;
}

function readAt({ descriptor, offset, length }: Place): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
}

interface Pack {
  descriptor: number;
  size: number;
  index: string;
}

const entryOf = (id: string, offset: number, length: number): string =>
  id + String(offset).padStart(NUMBER_WIDTH) + String(length).padStart(NUMBER_WIDTH);

function placeIn({ descriptor, size, index }: Pack, id: string): Place | undefined {
  for (let low = 0, high = Math.floor(index.length / ENTRY_WIDTH); low < high; ) {
    const middle = (low + high) >>> 1;
    const idEnd = middle * ENTRY_WIDTH + ID_WIDTH;
    const found = index.slice(idEnd - ID_WIDTH, idEnd);
    if (found === id) {
      // A damaged number gives other bytes, which then fail their hash.
      const numberAt = (start: number): number =>
        Math.min(Number(index.slice(start, start + NUMBER_WIDTH).replace(/\D/g, "")), size);
      return { descriptor, offset: numberAt(idEnd), length: numberAt(idEnd + NUMBER_WIDTH) };
    }
    if (found < id) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** Blobs in a few large files, since thousands of small ones would take longer to write than to make. */
export class PackFiles implements BlobStore {
  /** The size of each pack that is open, by its name. */
  readonly sizes = new Map<string, number>();
  private readonly folder: string;
  private readonly descriptors: number[] = [];
  private readonly packs: Pack[] = [];
  /** As bytes, which keeps them off the heap. */
  private readonly added = new Map<string, Buffer>();

  constructor(folder: string) {
    this.folder = folder;
  }

  /** It stays readable even if another command deletes it. Throws where it is missing. */
  open(name: string): void {
    const descriptor = openSync(join(this.folder, name), "r");
    this.descriptors.push(descriptor);
    const { size } = fstatSync(descriptor);
    const length = readAt({ descriptor, offset: size - TRAILER_BYTES, length: TRAILER_BYTES }).readUInt32BE();
    const index = readAt({ descriptor, offset: size - TRAILER_BYTES - length, length: Math.min(length, size) });
    this.packs.push({ descriptor, size, index: index.toString("latin1") });
    this.sizes.set(name, size);
  }

  digest = sha256;

  async get(ids: readonly string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const id of ids) {
      const bytes = this.bytesOf(id);
      if (bytes) texts.set(id, bytes.toString());
    }
    return texts;
  }

  async put(texts: ReadonlyMap<string, string>): Promise<void> {
    for (const [id, text] of texts) this.added.set(id, Buffer.from(text));
  }

  /** Writes these blobs, or else all that were added, as one new pack, and gives its name. */
  write(ids: Iterable<string> = this.added.keys()): string {
    const name = `${randomUUID()}.pack`;
    const blobs = Array.from(ids, (id) => ({ id, bytes: this.bytesOf(id) ?? Buffer.of() }));
    let end = 0;
    const entries = blobs.map(({ id, bytes: { length } }) => {
      end += length;
      return entryOf(id, end - length, length);
    });
    const index = Buffer.from(entries.sort().join(""), "latin1");
    const trailer = Buffer.alloc(TRAILER_BYTES);
    trailer.writeUInt32BE(index.length);
    const descriptor = openSync(join(this.folder, name), "wx", 0o600);
    try {
      for (const batch of batches(
        [...blobs.map(({ bytes }) => bytes), index, trailer],
        WRITE_BYTES,
        ({ length }) => length,
      ))
        writeFileSync(descriptor, Buffer.concat(batch));
    } finally {
      closeSync(descriptor);
    }
    return name;
  }

  close(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
  }

  private bytesOf(id: string): Buffer | undefined {
    const added = this.added.get(id);
    if (added) return added;
    for (const pack of this.packs) {
      const place = placeIn(pack, id);
      const bytes = place && readAt(place);
      if (bytes && sha256(bytes) === id) return bytes;
    }
    return undefined;
  }
}
