import { LRUCache } from "lru-cache";
import { batched } from "../model/batches.ts";

/** Immutable texts, each under the hex SHA-256 of its content. */
export interface BlobStore {
  /** Leaves out those that are lost or damaged. */
  get(ids: readonly string[]): Promise<Map<string, string>>;
  put(texts: ReadonlyMap<string, string>): Promise<void>;
  digest(text: string): string | Promise<string>;
}

/** The cure is to build again from an empty root, which writes every blob anew. */
export class MissingBlob extends Error {
  override readonly name = "MissingBlob";

  constructor(id: string) {
    super(`the stored page or record ${id} is lost or damaged`);
  }
}

/** Sorted lines. Above level 0, each line has the last key of a page one level down, its id and its count of entries. */
export interface Page {
  level: number;
  lines: readonly string[];
}

export function parsePage(text: string): Page {
  const lines = text.split("\n");
  return { level: Number(lines.shift()), lines };
}

/** A lookup searches a leaf's text. Its lines would be hundreds of objects, which each collection of garbage must visit. */
export class StoredPage implements Page {
  readonly level: number;
  private readonly text: string;
  private split: readonly string[] | undefined;

  constructor(text: string) {
    this.text = text;
    this.level = Number.parseInt(text, 10);
  }

  get lines(): readonly string[] {
    this.split ??= parsePage(this.text).lines;
    return this.split;
  }

  startingWith(prefix: string): string[] {
    const { text } = this;
    const found: string[] = [];
    for (let start = text.indexOf(`\n${prefix}`) + 1; start > 0 && text.startsWith(prefix, start); ) {
      const end = text.indexOf("\n", start);
      found.push(end < 0 ? text.slice(start) : text.slice(start, end));
      start = end + 1;
    }
    return found;
  }
}

/** Pages by id, and what is worked out from blobs. They never change, so one cache serves every commit. */
export type PageCache = LRUCache<string, object>;

export const pageCache = (bytes: number): PageCache => new LRUCache({ maxSize: bytes });

/** With room for its lines. */
const MEMORY_PER_CHARACTER = 1.3;
const UNWRITTEN_BYTES = 2_000_000;

/** A blob store whose reads are gathered into batches, and whose writes wait until there are enough of them. */
export class Blobs {
  private readonly store: BlobStore;
  private readonly pages: PageCache;
  private readonly load: (id: string) => Promise<string | undefined>;
  private readonly deriving = new Map<string, Promise<object>>();
  private unwritten = new Map<string, string>();
  private unwrittenBytes = 0;
  private readonly writing = new Map<ReadonlyMap<string, string>, Promise<void>>();

  constructor(store: BlobStore, pages: PageCache) {
    this.store = store;
    this.pages = pages;
    this.load = batched((ids) => store.get(ids));
  }

  async text(id: string): Promise<string> {
    let text = this.unwritten.get(id);
    for (const texts of this.writing.keys()) text ??= texts.get(id);
    text ??= await this.load(id);
    if (text === undefined) throw new MissingBlob(id);
    return text;
  }

  /** It can be read at once, and is durable after `flush`. */
  async add(text: string): Promise<string> {
    const id = await this.store.digest(text);
    this.unwritten.set(id, text);
    this.unwrittenBytes += text.length;
    if (this.unwrittenBytes > UNWRITTEN_BYTES) await this.flush();
    return id;
  }

  async flush(): Promise<void> {
    const texts = this.unwritten;
    if (texts.size > 0) {
      this.unwritten = new Map();
      this.unwrittenBytes = 0;
      // A write that fails stays listed, so that no later flush can succeed without it.
      this.writing.set(
        texts,
        this.store.put(texts).then(() => void this.writing.delete(texts)),
      );
    }
    await Promise.all(this.writing.values());
  }

  cachedPage(id: string): Page | undefined {
    return this.pages.get(id) as Page | undefined;
  }

  /** A long scan passes `keep` as false, or it would push out the pages that lookups need. */
  async page(id: string, keep = true): Promise<Page> {
    const cached = this.cachedPage(id);
    if (cached) return cached;
    const text = await this.text(id);
    const page = new StoredPage(text);
    if (keep || page.level > 0) this.pages.set(id, page, { size: Math.ceil(text.length * MEMORY_PER_CHARACTER) });
    return page;
  }

  /** Keeps something beside the pages. Its key must name the blobs that it is made from, and how. */
  derived<Value extends object>(key: string, make: () => Promise<[value: Value, bytes: number]>): Promise<Value> {
    const known = this.pages.get(key) ?? this.deriving.get(key);
    if (known) return Promise.resolve(known as Value);
    const making = make().then(([value, bytes]) => {
      this.pages.set(key, value, { size: Math.min(bytes, Math.ceil(this.pages.maxSize / 2)) });
      this.deriving.delete(key);
      return value;
    });
    this.deriving.set(key, making);
    return making;
  }

  addPage({ level, lines }: Page): Promise<string> {
    return this.add(`${level}\n${lines.join("\n")}`);
  }
}
