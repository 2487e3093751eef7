import type { Blobs } from "./blobs.ts";
import { keyOfLine, lineKey, memberOfLine, nameOfLine } from "./lines.ts";
import { type PageRef, scanLines } from "./read-pages.ts";
import { updateLines } from "./write-pages.ts";

/** Of a key whose rank has not been looked up, and of every key of a rule that has none. */
export const UNRANKED = 0;
const LOADED_AT_ONCE = 4000;
const BYTES_PER_KEY = 100;

interface Taken {
  keys: string[];
  rank: number;
}

/**
 * The keys that wait for one rule, lowest rank first. Those of one rank are taken in order, in rounds: a key that comes
 * back during a round waits for the next, so keys that keep waking each other cost a few rounds and not their square.
 */
export class Queue {
  /** The keys that are not in memory. */
  root: PageRef | undefined;
  private readonly blobs: Blobs | undefined;
  private readonly waiting = new Map<number, Set<string>>();
  /** Last first. */
  private round: string[] = [];
  private inRound: Set<string> | undefined;
  private roundRank = UNRANKED;
  /** No key under `root` has a lower rank. */
  private storedFrom = UNRANKED;

  constructor(blobs: Blobs | undefined, root: PageRef | undefined) {
    this.blobs = blobs;
    this.root = root;
  }

  get isEmpty(): boolean {
    return this.round.length === 0 && this.waiting.size === 0 && !this.root;
  }

  get bytes(): number {
    return (this.size - (this.root?.count ?? 0)) * BYTES_PER_KEY;
  }

  get size(): number {
    let size = this.round.length + (this.root?.count ?? 0);
    for (const keys of this.waiting.values()) size += keys.size;
    return size;
  }

  add(key: string, rank = UNRANKED): void {
    if (rank === this.roundRank && this.inRound?.has(key)) return;
    const keys = this.waiting.get(rank);
    if (keys) keys.add(key);
    else this.waiting.set(rank, new Set<string>().add(key));
  }

  /** Up to `count` keys of one rank. It waits only where they have first to be read. */
  take(count: number, countIfUnranked = count): Taken | Promise<Taken> {
    if (this.roundRank !== UNRANKED && this.waiting.has(UNRANKED)) this.endRound();
    if (this.round.length === 0 && this.blobs && this.root && this.storedFrom <= this.lowestRank())
      return this.load(this.blobs).then(() => this.fromRound(count, countIfUnranked));
    return this.fromRound(count, countIfUnranked);
  }

  private fromRound(count: number, countIfUnranked: number): Taken {
    if (this.round.length === 0) this.startRound();
    const keys = this.round.splice(this.roundRank === UNRANKED ? -countIfUnranked : -count).reverse();
    for (const key of keys) this.inRound?.delete(key);
    return { keys, rank: this.roundRank };
  }

  /** Moves all keys from memory to pages. */
  async spill(): Promise<void> {
    if (!this.blobs) return;
    this.endRound();
    const lines = [...this.waiting].flatMap(([rank, keys]) =>
      [...keys].map((key) => `${lineKey(String(rank).padStart(9, "0"), key)}1`),
    );
    this.waiting.clear();
    this.storedFrom = UNRANKED;
    this.root = await updateLines(this.blobs, this.root, lines.sort());
  }

  private endRound(): void {
    this.inRound = undefined;
    for (const key of this.round.splice(0)) this.add(key, this.roundRank);
  }

  private lowestRank(): number {
    let lowest = Number.POSITIVE_INFINITY;
    for (const rank of this.waiting.keys()) lowest = Math.min(lowest, rank);
    return lowest;
  }

  private startRound(): void {
    this.roundRank = this.lowestRank();
    this.inRound = this.waiting.get(this.roundRank) ?? new Set();
    this.waiting.delete(this.roundRank);
    this.round = [...this.inRound].sort().reverse();
  }

  private async load(blobs: Blobs): Promise<void> {
    const taken: string[] = [];
    for await (const lines of scanLines(blobs, this.root)) {
      for (const line of lines) {
        this.storedFrom = Number(nameOfLine(line));
        this.add(memberOfLine(line), this.storedFrom);
        taken.push(keyOfLine(line));
      }
      if (taken.length >= LOADED_AT_ONCE) break;
    }
    this.root = await updateLines(blobs, this.root, taken);
  }
}
