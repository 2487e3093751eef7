/** A unit's outline as a skeleton's rows. Only the ids of their texts depend on other units. */
import type { Facts } from "../../engine/facts.ts";
import { at } from "../../model/collections.ts";
import { NONE } from "../graph.ts";
import { scopedTask } from "../join-tables.ts";
import { OUTLINES, type Outline } from "../link/topics.ts";
import { IntList, type IntLists, listAt } from "../skeleton/int-lists.ts";
import { RowReader, RowWriter } from "../skeleton/rows.ts";
import { type StoredTexts, Texts } from "../skeleton/texts.ts";
import { pushMention } from "./skeleton-tables.ts";

/** The rows of each of some pages of outlines. A page never changes, so its rows serve every build that has it. */
export interface OutlineRows extends IntLists {
  pages: string[];
  texts: StoredTexts;
}

/** Where a host keeps them from one build to the next. */
export interface OutlineRowsStore {
  get(): OutlineRows | undefined;
  put(rows: OutlineRows): void;
}

/** Past this share of pages with no rows, all are made again, which also drops the texts that nothing uses. */
const MAX_NEW_SHARE = 1 / 8;

function pushOutline(rows: RowWriter, { root, attachment, tables, tasks }: Outline, repository?: string): void {
  rows.pushText(root);
  rows.pushText(attachment === undefined ? undefined : JSON.stringify(attachment));
  rows.push(tables.length);
  for (const table of tables) pushMention(rows, table, repository);
  rows.push(tasks.length);
  for (const task of tasks) rows.pushTask(repository === undefined ? task : scopedTask(task, repository, undefined));
}

/** What comes before a unit's tables and tasks. */
export function readUnit(rows: RowReader, texts: Texts): Pick<Outline, "root" | "attachment"> {
  const root = texts.get(rows.next());
  const attachment = rows.next();
  return { root, attachment: attachment === NONE ? undefined : JSON.parse(texts.get(attachment)) };
}

/** The rows of all outlines, a page at a time. */
export async function* scannedRows(facts: Facts, texts: Texts, repository?: string): AsyncGenerator<RowReader> {
  const rows = new RowWriter(texts);
  for await (const entries of facts.scan(OUTLINES)) {
    for (const { values } of entries) pushOutline(rows, at(values, 0), repository);
    yield rows.take();
  }
}

async function rowsOfPages(facts: Facts, pages: readonly string[], texts: Texts): Promise<IntLists> {
  const [rows, starts] = [new RowWriter(texts), new IntList()];
  starts.push(0);
  for await (const outlines of facts.valuesOfPages(OUTLINES, pages)) {
    for (const outline of outlines) pushOutline(rows, outline);
    starts.push(rows.length);
  }
  return { starts: starts.finish(), items: rows.finish() };
}

/** The rows of all outlines. Pages that `store` lacks are read on every call, until they are enough to rebuild it. */
export async function cachedRows(facts: Facts, store: OutlineRowsStore): Promise<{ texts: Texts; rows: RowReader[] }> {
  const pages = await facts.pagesOf(OUTLINES);
  const cached = store.get();
  const rowsByPage = new Map(cached?.pages.map((page, position) => [page, listAt(cached, position)]));
  const missingPages = pages.filter((page) => !rowsByPage.has(page));
  const rebuildsAll = missingPages.length > pages.length * MAX_NEW_SHARE;
  const texts = new Texts(rebuildsAll ? undefined : cached?.texts);
  const pagesToRead = rebuildsAll ? pages : missingPages;
  const newRows = await rowsOfPages(facts, pagesToRead, texts);
  if (rebuildsAll) store.put({ ...newRows, pages, texts: texts.stored() });
  for (const [position, page] of pagesToRead.entries()) rowsByPage.set(page, listAt(newRows, position));
  return { texts, rows: pages.map((page) => new RowReader(rowsByPage.get(page) as Int32Array)) };
}
