import { at, compareText } from "../model/collections.ts";
import { derived } from "../model/derived.ts";
import type { Lineage } from "../model/documents.ts";
import { rowsInto } from "./edge-index.ts";
import { cell, Field, rowCount } from "./edge-rows.ts";
import { type Graph, NONE } from "./graph.ts";
import { nodesFor, untracedEntry } from "./lineage-document.ts";

/** A part of a whole project's lineage, with its edges still as rows. */
interface Page extends Omit<Lineage, "tables" | "columns" | "indirect"> {
  rows: number[];
}

/** The tables by name, then the reads with no write. */
const targetOrder = derived((graph: Graph) => [
  ...[...graph.tables.keys()].sort((a, b) => compareText(at(graph.tables, a).name, at(graph.tables, b).name)),
  NONE,
]);

/** Offsets count edges. What is not an edge, such as a table with none, is on the first page. */
export function pageOf(graph: Graph, offset = 0, limit = Number.POSITIVE_INFINITY): Page {
  const rows: number[] = [];
  const tables = new Set<number>();
  let position = 0;
  const into = rowsInto(graph);
  const isSource = new Uint8Array(graph.tables.length + 1);
  for (let row = offset === 0 ? rowCount(graph.edges) - 1 : -1; row >= 0; row--)
    isSource[cell(graph.edges, row, Field.source) + 1] = 1;
  for (const table of targetOrder(graph)) {
    const all = into(table);
    const start = Math.max(0, offset - position);
    const end = Math.min(all.length, offset + limit - position);
    for (let index = start; index < end; index++) {
      const row = all[index] as number;
      rows.push(row);
      tables.add(cell(graph.edges, row, Field.source));
    }
    position += all.length;
    if (start < end || (offset === 0 && all.length === 0 && !isSource[table + 1])) tables.add(table);
  }
  return {
    nodes: nodesFor(graph, tables),
    rows,
    untraced: offset > 0 ? [] : graph.untraced.map((entry) => untracedEntry(graph, entry)),
    diagnostics: offset > 0 ? [] : [...graph.diagnostics],
    ...(offset + limit < position && { truncated: true, next: offset + limit }),
  };
}
