import { parseDetail } from "../graph/edge-detail.ts";
import { AMBIGUOUS, cell, Field, hasBit, isIndirect, kindOf, ROW_KINDS } from "../graph/edge-rows.ts";
import { type Graph, NONE } from "../graph/graph.ts";
import { pageOf } from "../graph/page.ts";
import { batches } from "../model/batches.ts";
import { at } from "../model/collections.ts";
import { ByteWriter, bytesOf } from "./byte-writer.ts";

const ITEMS_PER_STRING = 200;
const USUAL_LINES = 10_000;
const COMMA = bytesOf(",");

/**
 * The JSON of `lineage(graph)`, for a graph that is neither joined nor has observed edges. It comes in pieces, each valid
 * until the next, since a large project's does not fit one string. Edges go from rows straight to bytes, for speed.
 */
export function* projectJson(graph: Graph): Generator<Uint8Array> {
  const { nodes, rows, untraced, diagnostics } = pageOf(graph);
  const [tables, columns, indirect]: [number[], number[], number[]] = [[], [], []];
  for (const row of rows) {
    const kind = kindOf(graph.edges, row);
    (kind === "table" ? tables : isIndirect(kind) ? indirect : columns).push(row);
  }
  const out = new ByteWriter();
  const addEdge = edgeWriter(graph, out);
  const addObjects = (objects: object[]): void => out.add(bytesOf(JSON.stringify(objects).slice(1, -1)));
  function* list<Item>(before: string, items: readonly Item[], add: (item: Item) => void): Generator<Uint8Array> {
    out.add(bytesOf(before));
    for (let index = 0; index < items.length; index++) {
      if (index > 0) out.add(COMMA);
      add(items[index] as Item);
      if (out.isFull) yield out.take();
    }
  }
  yield* list('{"nodes":[', batches(nodes, ITEMS_PER_STRING), addObjects);
  yield* list('],"tables":[', tables, addEdge);
  yield* list('],"columns":[', columns, addEdge);
  yield* list('],"indirect":[', indirect, addEdge);
  yield* list('],"untraced":[', batches(untraced, ITEMS_PER_STRING), addObjects);
  yield* list('],"diagnostics":[', batches(diagnostics, ITEMS_PER_STRING), addObjects);
  out.add(bytesOf("]}\n"));
  yield out.take();
}

/** Gives the bytes of the text that an index, or NONE, stands for. Each is encoded only once. */
function encoder(count: number, textOf: (index: number) => string): (index: number) => Uint8Array {
  const encoded = new Array<Uint8Array | undefined>(count + 1).fill(undefined);
  return (index) => (encoded[index + 1] ??= bytesOf(textOf(index)));
}

function edgeWriter(graph: Graph, out: ByteWriter): (row: number) => void {
  const { edges, strings, tables, tasks } = graph;
  const nameOf = (table: number): string => (table === NONE ? "null" : JSON.stringify(at(tables, table).name));
  const text = encoder(strings.length, (index) => JSON.stringify(at(strings, index)));
  const sourceTable = encoder(tables.length, (table) => `{"source":${nameOf(table)}`);
  const sourceColumn = encoder(tables.length, (table) => `{"source":{"table":${nameOf(table)},"column":`);
  const targetTable = encoder(tables.length, (table) => `,"target":${nameOf(table)}`);
  const targetColumn = encoder(tables.length, (table) => `,"target":{"table":${nameOf(table)},"column":`);
  const task = encoder(tasks.length, (index) => `,"task":${JSON.stringify(at(tasks, index).name)},"file":`);
  const line = encoder(USUAL_LINES, (number) => `,"line":${number}`);
  const kinds = new Map(ROW_KINDS.map((kind) => [kind, bytesOf(`,"${isIndirect(kind) ? "use" : "kind"}":"${kind}"`)]));
  const [expressionKey, end, ambiguousEnd] = [bytesOf(',"expression":'), bytesOf("}"), bytesOf(',"ambiguous":true}')];
  const endOfColumn = (side: "sourceField" | "targetField"): ((detail: number) => Uint8Array) =>
    encoder(strings.length, (detail) => {
      const field = detail === NONE ? undefined : parseDetail(at(strings, detail))[side];
      return field === undefined ? "}" : `,"field":${JSON.stringify(field)}}`;
    });
  const [sourceEnd, targetEnd] = [endOfColumn("sourceField"), endOfColumn("targetField")];
  const addColumn = (start: Uint8Array, name: number, rest: Uint8Array): void => {
    out.add(start);
    out.add(text(name));
    out.add(rest);
  };

  return (row) => {
    const source = cell(edges, row, Field.source);
    const target = cell(edges, row, Field.target);
    const expression = cell(edges, row, Field.expression);
    const kind = kindOf(edges, row);
    const detail = isIndirect(kind) ? NONE : cell(edges, row, Field.detail);
    if (kind === "table" || source === NONE) out.add(sourceTable(source));
    else addColumn(sourceColumn(source), cell(edges, row, Field.sourceName), sourceEnd(detail));
    if (kind === "table" || target === NONE || isIndirect(kind)) out.add(targetTable(target));
    else addColumn(targetColumn(target), cell(edges, row, Field.targetName), targetEnd(detail));
    if (kind !== "table") out.add(kinds.get(kind) as Uint8Array);
    if (expression !== NONE) {
      out.add(expressionKey);
      out.add(text(expression));
    }
    out.add(task(cell(edges, row, Field.task)));
    out.add(text(cell(edges, row, Field.file)));
    out.add(line(cell(edges, row, Field.line)));
    out.add(hasBit(edges, row, AMBIGUOUS) ? ambiguousEnd : end);
  };
}
