import { at } from "../model/collections.ts";
import type { Graph } from "./graph.ts";

export function columnsOf(graph: Graph, table: number): string[] {
  return at(graph.columns, table).names.map((name) => graph.strings[name] as string);
}
