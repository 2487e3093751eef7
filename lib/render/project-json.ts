import { AMBIGUOUS, cell, Field, hasBit, isIndirect, kindOf } from "../graph/edge-rows.ts";
import { type Graph, NONE } from "../graph/graph.ts";
import { pageOf } from "../graph/page.ts";
import { at } from "../model/collections.ts";

const ITEMS_PER_PIECE = 250;

/**
 * The JSON of `lineage(graph)`, for a graph that is neither joined nor has observed edges. It comes in pieces, since a
 * large project's does not fit one string, and edges go from rows straight to text, which is quicker and spares memory.
 */
export function* projectJson(graph: Graph): Generator<string> {
  const { nodes, rows, untraced, diagnostics } = pageOf(graph);
  const [tables, columns, indirect]: [number[], number[], number[]] = [[], [], []];
  for (const row of rows) {
    const kind = kindOf(graph.edges, row);
    (kind === "table" ? tables : isIndirect(kind) ? indirect : columns).push(row);
  }
  const edgeJson = edgeWriter(graph);
  yield* list('{"nodes":', nodes, JSON.stringify);
  yield* list(',"tables":', tables, edgeJson);
  yield* list(',"columns":', columns, edgeJson);
  yield* list(',"indirect":', indirect, edgeJson);
  yield* list(',"untraced":', untraced, JSON.stringify);
  yield* list(',"diagnostics":', diagnostics, JSON.stringify);
  yield "}\n";
}

function* list<Item>(before: string, items: readonly Item[], jsonOf: (item: Item) => string): Generator<string> {
  yield `${before}[`;
  for (let start = 0; start < items.length; start += ITEMS_PER_PIECE) {
    const piece = items.slice(start, start + ITEMS_PER_PIECE).map((item) => jsonOf(item));
    yield (start > 0 ? "," : "") + piece.join(",");
  }
  yield "]";
}

/** Gives the JSON of the text that an index stands for, and encodes each only once. */
function encoder<Item>(items: readonly Item[], textOf: (item: Item) => string): (index: number) => string {
  const encoded = new Array<string | undefined>(items.length).fill(undefined);
  return (index) => (encoded[index] ??= JSON.stringify(textOf(at(items, index))));
}

function edgeWriter({ edges, strings, tables, tasks }: Graph): (row: number) => string {
  const text = encoder(strings, (string) => string);
  const tableName = encoder(tables, ({ name }) => name);
  const taskName = encoder(tasks, ({ name }) => name);
  const table = (index: number): string => (index === NONE ? "null" : tableName(index));
  const column = (index: number, name: number): string =>
    index === NONE ? "null" : `{"table":${tableName(index)},"column":${text(name)}}`;

  return (row) => {
    const source = cell(edges, row, Field.source);
    const target = cell(edges, row, Field.target);
    const task = cell(edges, row, Field.task);
    const kind = kindOf(edges, row);
    let json: string;
    if (kind === "table") json = `{"source":${table(source)},"target":${table(target)}`;
    else {
      json = `{"source":${column(source, cell(edges, row, Field.sourceName))},"target":`;
      if (isIndirect(kind)) json += `${table(target)},"use":"${kind}"`;
      else {
        const expression = cell(edges, row, Field.expression);
        json += `${column(target, cell(edges, row, Field.targetName))},"kind":"${kind}"`;
        if (expression !== NONE) json += `,"expression":${text(expression)}`;
      }
    }
    json += `,"task":${taskName(task)},"file":${text(cell(edges, row, Field.file))},"line":${cell(edges, row, Field.line)}`;
    if (kind !== "table" && hasBit(edges, row, AMBIGUOUS)) json += ',"ambiguous":true';
    return `${json}}`;
  };
}
