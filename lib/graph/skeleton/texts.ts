import { hashText } from "../../model/hash.ts";
import { NONE } from "../graph.ts";
import { IntList } from "./int-lists.ts";

const TEXTS_PER_CHUNK = 1024;

/** All of a `Texts`, as plain data. */
export interface StoredTexts {
  chunks: string[];
  pending: string[];
  /** Where each text ends in its chunk. */
  ends: Int32Array;
  hashes: Int32Array;
  /** An open-addressed table of ids, at most half full. */
  slots: Int32Array;
}

/** Numbers each distinct text. They are joined into long strings, since a string of its own costs more than its letters. */
export class Texts {
  private readonly chunks: string[];
  private pending: string[];
  private readonly ends: IntList;
  private readonly hashes: IntList;
  private slots: Int32Array;

  /** The new object owns `stored`, and changes it. */
  constructor(stored?: StoredTexts) {
    this.chunks = stored?.chunks ?? [];
    this.pending = stored?.pending ?? [];
    this.ends = new IntList(stored?.ends);
    this.hashes = new IntList(stored?.hashes);
    this.slots = stored?.slots ?? new Int32Array(256).fill(NONE);
  }

  /** Valid until the next text is added. */
  stored(): StoredTexts {
    const { chunks, pending, slots } = this;
    return { chunks, pending, ends: this.ends.finish(), hashes: this.hashes.finish(), slots };
  }

  get count(): number {
    return this.ends.length;
  }

  get(id: number): string {
    const position = id % TEXTS_PER_CHUNK;
    const chunk = this.chunks[(id - position) / TEXTS_PER_CHUNK];
    if (chunk === undefined) return this.pending[position] as string;
    return chunk.slice(position === 0 ? 0 : this.ends.get(id - 1), this.ends.get(id));
  }

  /** The id of a text, or NONE. */
  find(text: string): number {
    return this.slots[this.slotOf(text, hashText(text))] as number;
  }

  intern(text: string): number {
    const hash = hashText(text);
    const slot = this.slotOf(text, hash);
    if (this.slots[slot] !== NONE) return this.slots[slot] as number;
    const id = this.ends.length;
    this.slots[slot] = id;
    this.hashes.push(hash);
    this.ends.push((this.pending.length === 0 ? 0 : this.ends.get(id - 1)) + text.length);
    if (this.pending.push(text) === TEXTS_PER_CHUNK) {
      this.chunks.push(this.pending.join(""));
      this.pending = [];
    }
    if (id * 2 > this.slots.length) this.grow();
    return id;
  }

  private slotOf(text: string, hash: number): number {
    const mask = this.slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const id = this.slots[slot] as number;
      if (id === NONE || (this.hashes.get(id) === hash && this.get(id) === text)) return slot;
    }
  }

  private grow(): void {
    const slots = new Int32Array(this.slots.length * 2).fill(NONE);
    const mask = slots.length - 1;
    for (let id = 0; id < this.hashes.length; id++) {
      let slot = this.hashes.get(id) & mask;
      while (slots[slot] !== NONE) slot = (slot + 1) & mask;
      slots[slot] = id;
    }
    this.slots = slots;
  }
}
