import { compareText } from "../model/collections.ts";
import { Backlog, type StoredBacklog, withBatches } from "./backlog.ts";
import type { Blobs } from "./blobs.ts";
import { keyOfLine, lineKey, memberOfLine, nameOfLine, namePrefix, valueOfLine } from "./lines.ts";
import { type PageRef, peekLines, readLines, scanLines } from "./read-pages.ts";
import { areScattered, updateLines } from "./write-pages.ts";

/** A member and what is stored for it: JSON text where there are pages, and otherwise the value itself. */
export type Member = readonly [member: string, stored: unknown];

type NamedMember = readonly [name: string, ...Member];

type Visit = (name: string, member: string, stored: unknown) => void;

const BYTES_PER_CHANGE = 110;
const SCANNED_AT_ONCE = 200;
const NO_LINES: readonly string[] = [];
const NO_MEMBERS: readonly Member[] = [];
const NO_POSITIONS: readonly number[] = [];
const SCAN_UP_TO = 16;

/** Where one name's changes are. Of many, only each member's latest is kept. */
type Positions = number | number[] | Map<string, number>;

/** Name → member → value: a tree of pages, with the changes that are not written yet laid over it. */
export class FactIndex {
  root: PageRef | undefined;
  backlog: Backlog | undefined;
  /** About how much memory the unwritten changes take. */
  bytes = 0;
  private readonly blobs: Blobs | undefined;
  /** A name, a member and a value for each change, in the order made. A removal's value is undefined. */
  private changes: unknown[] = [];
  /** Where each name's changes are. Most indexes are never read while they are written, so it is made on demand. */
  private positions: Map<string, Positions> | undefined;
  private positioned = 0;
  private wasRead = false;

  constructor(blobs: Blobs | undefined, root?: PageRef, backlog?: StoredBacklog) {
    this.blobs = blobs;
    this.root = root;
    this.backlog = blobs && backlog && new Backlog(blobs, backlog);
  }

  get isBlank(): boolean {
    return !this.isStored && this.changes.length === 0;
  }

  get isStored(): boolean {
    return this.root !== undefined || this.backlog !== undefined;
  }

  /** Reading it means reading each batch of its backlog. */
  get wantsMerging(): boolean {
    return this.backlog !== undefined && (this.wasRead || this.backlog.stored.mergedUpTo !== "");
  }

  set(name: string, member: string, stored: unknown): void {
    this.changes.push(name, member, stored);
    this.bytes += BYTES_PER_CHANGE + (typeof stored === "string" ? stored.length : 0);
  }

  /** A name's members in order, or nothing if that needs a page which is not in memory. */
  peek(name: string): readonly Member[] | undefined {
    const lines = this.blobs && this.isStored ? this.peekStored(this.blobs, namePrefix(name)) : NO_LINES;
    return lines && this.overlaid(lines, name);
  }

  async read(name: string): Promise<readonly Member[]> {
    return this.overlaid(await this.readStored(namePrefix(name)), name);
  }

  /** One member's value, without the work of listing a name that has thousands. */
  async readMember(name: string, member: string): Promise<unknown> {
    const positions = this.positionsOf(name);
    const latest =
      positions instanceof Map
        ? positions.get(member)
        : listOf(positions).findLast((position) => this.changes[position + 1] === member);
    if (latest !== undefined) return this.changes[latest + 2];
    const [line] = await this.readStored(lineKey(name, member));
    return line && valueOfLine(line);
  }

  /** Every entry in order, in batches. With `name`, only that name's. */
  async *scan(name?: string): AsyncGenerator<NamedMember[]> {
    const { blobs } = this;
    if (blobs && this.isStored) {
      for await (const lines of scanLines(blobs, await this.wholeRoot(), name === undefined ? "" : namePrefix(name)))
        yield lines.map((line) => [nameOfLine(line), memberOfLine(line), valueOfLine(line)]);
      return;
    }
    const all: NamedMember[] = [];
    this.forEachUnwritten(name, (...entry) => all.push(entry));
    for (let start = 0; start < all.length; start += SCANNED_AT_ONCE) yield all.slice(start, start + SCANNED_AT_ONCE);
  }

  forEach(visit: Visit): Promise<void> | void {
    return this.isStored ? this.forEachStored(visit) : this.forEachUnwritten(undefined, visit);
  }

  private async forEachStored(visit: Visit): Promise<void> {
    for await (const batch of this.scan()) for (const entry of batch) visit(...entry);
  }

  private forEachUnwritten(name: string | undefined, visit: Visit): void {
    if (this.changes.length === 0) return;
    for (const own of name === undefined ? [...this.allPositions().keys()].sort() : [name])
      for (const member of this.overlaid(NO_LINES, own)) visit(own, member[0], member[1]);
  }

  /** With `mayPutOff`, changes that are scattered start a backlog, unless the index is being read. */
  async flush(mayPutOff = false): Promise<void> {
    const { blobs, changes } = this;
    if (!blobs || changes.length === 0) return;
    this.changes = [];
    this.positions = undefined;
    this.positioned = 0;
    this.bytes = 0;
    const lines = latestLines(changes);
    if (mayPutOff && !this.wasRead && this.root && !this.backlog && (await areScattered(blobs, this.root, lines)))
      this.backlog = new Backlog(blobs);
    if (this.backlog) await this.backlog.add(lines);
    else this.root = await updateLines(blobs, this.root, lines);
  }

  /** Writes and merges all its changes. */
  async wholeRoot(): Promise<PageRef | undefined> {
    await this.flush();
    while (this.backlog) await this.mergeSome();
    return this.root;
  }

  async mergeSome(): Promise<void> {
    // A batch that came later would make it start again.
    await this.flush();
    const changes = await this.backlog?.take();
    if (changes && this.blobs) this.root = await updateLines(this.blobs, this.root, changes);
    else this.backlog = undefined;
  }

  private peekStored(blobs: Blobs, prefix: string): readonly string[] | undefined {
    this.wasRead = true;
    return this.root && !this.backlog ? peekLines(blobs, this.root.id, prefix) : undefined;
  }

  private async readStored(prefix: string): Promise<readonly string[]> {
    const { blobs, root, backlog } = this;
    const linesIn = (tree: PageRef | undefined): Promise<readonly string[]> | readonly string[] =>
      blobs && tree ? readLines(blobs, tree.id, prefix) : NO_LINES;
    this.wasRead = true;
    return backlog ? withBatches(await Promise.all([root, ...backlog.stored.batches].map(linesIn))) : linesIn(root);
  }

  private allPositions(): ReadonlyMap<string, Positions> {
    this.positions ??= new Map();
    const { changes, positions } = this;
    for (; this.positioned < changes.length; this.positioned += 3) {
      const position = this.positioned;
      const name = changes[position] as string;
      const earlier = positions.get(name);
      if (earlier === undefined) positions.set(name, position);
      else if (typeof earlier === "number") positions.set(name, [earlier, position]);
      else if (earlier instanceof Map) earlier.set(changes[position + 1] as string, position);
      else if (earlier.push(position) > SCAN_UP_TO)
        positions.set(name, new Map(earlier.map((own) => [changes[own + 1] as string, own])));
    }
    return positions;
  }

  private positionsOf(name: string): Positions | undefined {
    return this.changes.length === 0 ? undefined : this.allPositions().get(name);
  }

  private overlaid(lines: readonly string[], name: string): readonly Member[] {
    const positions = listOf(this.positionsOf(name));
    if (lines.length + positions.length === 0) return NO_MEMBERS;
    const members = lines.map((line): Member => [memberOfLine(line), valueOfLine(line)]);
    // Owners mostly come in order, each once.
    let isTidy = true;
    for (let index = 0; index < positions.length; index++) {
      const position = positions[index] as number;
      const member = this.changes[position + 1] as string;
      const stored = this.changes[position + 2];
      isTidy &&= stored !== undefined && (members.length === 0 || (members[members.length - 1] as Member)[0] < member);
      members.push([member, stored]);
    }
    if (isTidy) return members;
    // The sort is stable, so the last of a member's values is its latest.
    members.sort((a, b) => compareText(a[0], b[0]));
    return members.filter((member, position) => member[1] !== undefined && member[0] !== members[position + 1]?.[0]);
  }
}

function listOf(positions: Positions | undefined): readonly number[] {
  if (typeof positions === "number") return [positions];
  return positions instanceof Map ? [...positions.values()] : (positions ?? NO_POSITIONS);
}

/** The last change to each key, as sorted lines. */
function latestLines(changes: readonly unknown[]): string[] {
  const lines: string[] = [];
  for (let position = 0; position < changes.length; position += 3)
    lines.push(lineKey(changes[position] as string, changes[position + 1] as string) + (changes[position + 2] ?? ""));
  const sorted = lines.toSorted();
  const hasRepeats = sorted.some((line, position) => sorted[position + 1]?.startsWith(keyOfLine(line)));
  return hasRepeats ? [...new Map(lines.map((line) => [keyOfLine(line), line])).values()].sort() : sorted;
}
