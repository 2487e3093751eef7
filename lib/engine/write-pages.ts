import { at } from "../model/collections.ts";
import { hashText, mix } from "../model/hash.ts";
import type { Blobs, Page } from "./blobs.ts";
import { afterKey, firstFrom, isRemoval, keyOfLine } from "./lines.ts";
import { childOf, countOf, type PageRef } from "./read-pages.ts";

/** The mean size of a page. Stored trees of files are cut by it, so their ids would change with it. */
const PAGE_BYTES = 4096;
const READ_AHEAD = 200;

/** A page ends after a line whose key's hash says so. Pages then depend on the entries alone, not on their history. */
function endsPage(line: string, level: number): boolean {
  const weight = level === 0 ? line.length : Math.min(line.length, PAGE_BYTES / 4);
  // Every key above a leaf has ended a page below, so each level needs a hash that is independent of that one.
  return (mix(hashText(keyOfLine(line) + "\t".repeat(level)), 0) >>> 4) % PAGE_BYTES < weight;
}

/** Takes sorted lines, or whole pages of an older tree, and writes the pages of a new one. */
class TreeWriter {
  private readonly blobs: Blobs;
  /** For each level, the lines of the page that is being filled. */
  private readonly open: string[][] = [];

  constructor(blobs: Blobs) {
    this.blobs = blobs;
  }

  /** Whether a page of this level could start here. */
  isAtStart(level: number): boolean {
    return this.open.every((lines, own) => own > level || lines.length === 0);
  }

  async add(level: number, lines: readonly string[]): Promise<void> {
    while (this.open.length <= level) this.open.push([]);
    for (const line of lines) {
      at(this.open, level).push(line);
      if (endsPage(line, level)) await this.close(level);
    }
  }

  async finish(): Promise<PageRef | undefined> {
    for (let level = 0; level < this.open.length; level++) {
      const [first, second] = at(this.open, level);
      const isTop = this.open.slice(level + 1).every((lines) => lines.length === 0);
      if (first !== undefined && second === undefined && level > 0 && isTop) return this.lowestWhole(childOf(first));
      if (first !== undefined) await this.close(level);
    }
    return undefined;
  }

  private async lowestWhole(root: PageRef): Promise<PageRef> {
    const { level, lines } = await this.blobs.page(root.id);
    return level > 0 && lines.length === 1 ? this.lowestWhole(childOf(at(lines, 0))) : root;
  }

  private async close(level: number): Promise<void> {
    const lines = at(this.open, level).splice(0);
    const count = countOf({ level, lines });
    const id = await this.blobs.addPage({ level, lines });
    await this.add(level + 1, [`${keyOfLine(at(lines, lines.length - 1))}${id} ${count}`]);
  }
}

export function merged(lines: readonly string[], changes: readonly string[]): string[] {
  if (lines.length === 0) return changes.filter((change) => !isRemoval(change));
  const result: string[] = [];
  let next = 0;
  for (const change of changes) {
    const key = keyOfLine(change);
    while (next < lines.length && at(lines, next) < key) result.push(at(lines, next++));
    if (lines[next]?.startsWith(key)) next++;
    if (!isRemoval(change)) result.push(change);
  }
  return result.concat(lines.slice(next));
}

/** A branch's lines, each with the changes that fall under it. */
function childrenOf({ lines }: Page, changes: readonly string[]): { line: string; changes: readonly string[] }[] {
  let start = 0;
  return lines.map((line, position) => {
    const end = position === lines.length - 1 ? changes.length : firstFrom(changes, afterKey(keyOfLine(line)));
    const child = { line, changes: changes.slice(start, end) };
    start = end;
    return child;
  });
}

/** The pages of one level that have changes under them, in order. They are read in batches, whatever their parents. */
async function* touchedPages(
  blobs: Blobs,
  top: Page,
  changes: readonly string[],
  level: number,
): AsyncGenerator<readonly [Page, readonly string[]]> {
  if (level === top.level) return yield [top, changes];
  const waiting: ReturnType<typeof childrenOf> = [];
  const readSome = (): Promise<(readonly [Page, readonly string[]])[]> =>
    Promise.all(
      waiting.splice(0, READ_AHEAD).map(async (child) => [await readChild(blobs, child.line), child.changes]),
    );
  for await (const [parent, own] of touchedPages(blobs, top, changes, level + 1)) {
    for (const child of childrenOf(parent, own)) if (child.changes.length > 0) waiting.push(child);
    while (waiting.length >= READ_AHEAD) yield* await readSome();
  }
  yield* await readSome();
}

const readChild = (blobs: Blobs, line: string): Promise<Page> => blobs.page(childOf(line).id, false);

/** So few pages cost less to write again than to keep track of. */
const FEW_PAGES = 200;

/** Whether these changes would have many pages written again, and more than they would fill themselves. */
export async function areScattered(blobs: Blobs, root: PageRef, changes: readonly string[]): Promise<boolean> {
  if (changes.length <= FEW_PAGES) return false;
  const top = await blobs.page(root.id);
  if (top.level === 0) return false;
  let touched = 0;
  for await (const [parent, own] of touchedPages(blobs, top, changes, 1))
    touched += childrenOf(parent, own).filter((child) => child.changes.length > 0).length;
  return touched > FEW_PAGES && touched * PAGE_BYTES > changes.reduce((bytes, change) => bytes + change.length, 0);
}

/** Gives the tree with these changes, which are sorted and have distinct keys. Only the pages that they touch are read. */
export async function updateLines(
  blobs: Blobs,
  root: PageRef | undefined,
  changes: readonly string[],
): Promise<PageRef | undefined> {
  if (changes.length === 0) return root;
  const writer = new TreeWriter(blobs);
  const top = root ? await blobs.page(root.id) : { level: 0, lines: [] };
  // It runs ahead of the rewriting, and leaves the branches that it passes in the cache.
  const leaves = touchedPages(blobs, top, changes, 0);
  const rewrite = async (page: Page, own: readonly string[]): Promise<void> => {
    const { level } = page;
    if (level === 0) return writer.add(0, merged(page.lines, own));
    for (const child of childrenOf(page, own)) {
      const isTouched = child.changes.length > 0;
      if (!isTouched && writer.isAtStart(level - 1)) await writer.add(level, [child.line]);
      else if (isTouched && level === 1) await rewrite((await leaves.next()).value[0], child.changes);
      else await rewrite(await readChild(blobs, child.line), child.changes);
    }
  };
  await rewrite(top, changes);
  return writer.finish();
}
