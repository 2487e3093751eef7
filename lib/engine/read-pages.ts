import { at } from "../model/collections.ts";
import { type Blobs, type Page, StoredPage } from "./blobs.ts";
import { firstFrom, keyOfLine } from "./lines.ts";

/** A sorted set of lines, stored as a tree of pages. An empty one has no root. */
export interface PageRef {
  id: string;
  /** How many entries lie under it. */
  count: number;
}

export function childOf(line: string): PageRef {
  const end = line.lastIndexOf(" ");
  return { id: line.slice(line.lastIndexOf("\t", end) + 1, end), count: Number(line.slice(end + 1)) };
}

/** How many entries lie under a page. */
export const countOf = ({ level, lines }: Page): number =>
  level === 0 ? lines.length : lines.reduce((sum, line) => sum + childOf(line).count, 0);

const MAX_READ_AHEAD = 64;
const MAX_SCAN_AHEAD = 128;

/** The lines of a leaf that start with the prefix, or those of a branch whose pages may hold some. */
function within(page: Page, prefix: string, from = prefix): readonly string[] {
  if (page instanceof StoredPage && page.level === 0 && from === prefix && prefix !== "")
    return page.startingWith(prefix);
  const { level, lines } = page;
  const start = firstFrom(lines, from);
  let end = start;
  while (lines[end]?.startsWith(prefix)) end++;
  return lines.slice(start, level === 0 ? end : end + 1);
}

/** The lines that start with a prefix, or nothing if a page on the way is not in memory. */
export function peekLines(blobs: Blobs, id: string, prefix: string): readonly string[] | undefined {
  const page = blobs.cachedPage(id);
  if (!page || page.level === 0) return page && within(page, prefix);
  const found: (readonly string[])[] = [];
  for (const line of within(page, prefix)) {
    const lines = peekLines(blobs, childOf(line).id, prefix);
    if (!lines) return undefined;
    found.push(lines);
  }
  return found.length === 1 ? found[0] : found.flat();
}

/** The lines that start with a prefix, read a level at a time. */
export async function readLines(blobs: Blobs, id: string, prefix: string): Promise<readonly string[]> {
  for (let ids = [id]; ; ) {
    const cached = ids.length === 1 ? blobs.cachedPage(at(ids, 0)) : undefined;
    const pages = cached ? [cached] : await Promise.all(ids.map((one) => blobs.page(one)));
    const lines = pages.length === 1 ? within(at(pages, 0), prefix) : pages.flatMap((page) => within(page, prefix));
    if (!pages[0]?.level) return lines;
    ids = lines.map((line) => childOf(line).id);
  }
}

/** The lines that start with a prefix and are not before `from`, a page at a time, in bounded memory. */
export async function* scanLines(
  blobs: Blobs,
  root: PageRef | undefined,
  prefix = "",
  from = prefix,
  mostAhead = MAX_SCAN_AHEAD,
): AsyncGenerator<readonly string[]> {
  if (!root) return;
  const top = await blobs.page(root.id);
  let pages: AsyncIterable<Page> | Page[] = [top];
  for (let level = top.level; level > 0; level--) pages = pagesUnder(blobs, pages, prefix, from, mostAhead);
  for await (const page of pages) {
    const lines = within(page, prefix, from);
    if (lines.length > 0) yield lines;
  }
}

/** One batch may span several parents, since a Worker may ask its database only so many times. */
async function* pagesUnder(
  blobs: Blobs,
  parents: AsyncIterable<Page> | Page[],
  prefix: string,
  from: string,
  mostAhead: number,
): AsyncGenerator<Page> {
  // It grows, since a caller may want only the first few lines.
  let readAhead = 1;
  const ids: string[] = [];
  const nextBatch = (): Promise<Page[]> => {
    const batch = ids.splice(0, readAhead).map((id) => blobs.page(id, readAhead < Math.min(mostAhead, MAX_READ_AHEAD)));
    readAhead = Math.min(readAhead * 4, mostAhead);
    return Promise.all(batch);
  };
  for await (const parent of parents) {
    for (const line of within(parent, prefix, from)) ids.push(childOf(line).id);
    while (ids.length >= readAhead) yield* await nextBatch();
  }
  yield* await nextBatch();
}

/** The ids of a tree's leaves, in order. */
export async function leavesOf(blobs: Blobs, root: PageRef | undefined): Promise<string[]> {
  let ids = root ? [root.id] : [];
  for (let level = root ? (await blobs.page(root.id)).level : 0; level > 0; level--) {
    const branches = await Promise.all(ids.map((id) => blobs.page(id)));
    ids = branches.flatMap(({ lines }) => lines.map((line) => childOf(line).id));
  }
  return ids;
}

/** A key whose line is not the same in two trees. */
export interface LineChange {
  before: string | undefined;
  after: string | undefined;
}

/** What is left of one tree to compare, last first. A line of a leaf has level -1, and the root an unknown level. */
type Frontier = { level: number; line: string }[];

/** The lines that differ between two trees, in order, past the key `past`. The pages that they share are not read. */
export async function* diffLines(
  blobs: Blobs,
  before: PageRef | undefined,
  after: PageRef | undefined,
  past = "",
): AsyncGenerator<LineChange> {
  const frontierOf = (root: PageRef | undefined): Frontier =>
    root ? [{ level: Number.POSITIVE_INFINITY, line: `\t\t${root.id} ${root.count}` }] : [];
  const [left, right] = [frontierOf(before), frontierOf(after)];
  const open = async (own: Frontier, other: Frontier): Promise<void> => {
    const { id } = childOf(at(own, own.length - 1).line);
    if (!blobs.cachedPage(id)) {
      const shared = new Set(other.map(({ line }) => line));
      const unshared = own.slice(-MAX_READ_AHEAD).filter(({ level, line }) => level === 0 && !shared.has(line));
      await Promise.all(unshared.map(({ line }) => blobs.page(childOf(line).id)));
    }
    const { level, lines } = await blobs.page(id);
    own.pop();
    for (const line of lines.toReversed()) if (keyOfLine(line) > past) own.push({ level: level - 1, line });
  };
  while (left.length + right.length > 0) {
    const [a, b] = [left.at(-1), right.at(-1)];
    const [levelA, levelB] = [a?.level ?? -1, b?.level ?? -1];
    if (a?.line === b?.line) {
      left.pop();
      right.pop();
    } else if (levelA >= 0 || levelB >= 0) await (levelA >= levelB ? open(left, right) : open(right, left));
    else {
      const [keyA, keyB] = [a && keyOfLine(a.line), b && keyOfLine(b.line)];
      yield {
        before: keyA !== undefined && (keyB === undefined || keyA <= keyB) ? left.pop()?.line : undefined,
        after: keyB !== undefined && (keyA === undefined || keyB <= keyA) ? right.pop()?.line : undefined,
      };
    }
  }
}

/** Visits the pages of a tree. `isNew` is asked once for each, and where it says no, all below is left out. */
export async function visitPages(
  blobs: Blobs,
  ids: readonly string[],
  isNew: (id: string) => boolean,
  visitLeaf?: (lines: readonly string[]) => void,
): Promise<void> {
  const unseen = ids.filter(isNew);
  for (let next = 0; next < unseen.length; next += MAX_READ_AHEAD) {
    const pages = await Promise.all(unseen.slice(next, next + MAX_READ_AHEAD).map((id) => blobs.page(id, false)));
    for (const { level, lines } of pages) {
      const children = level === 0 ? [] : lines.map((line) => childOf(line).id);
      if (level === 0) visitLeaf?.(lines);
      else if (level === 1 && !visitLeaf) children.forEach(isNew);
      else await visitPages(blobs, children, isNew, visitLeaf);
    }
  }
}
