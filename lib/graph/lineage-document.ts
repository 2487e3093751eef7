import { at, compareText, defined } from "../model/collections.ts";
import type { ColumnEdge, IndirectEdge, Lineage, LineageNode, Untraced } from "../model/documents.ts";
import { columnsOf } from "./columns.ts";
import { detailOf, textAt } from "./edge-detail.ts";
import { AMBIGUOUS, cell, Field, hasBit, isIndirect, kindOf, NAMES_UNSURE, OBSERVED } from "./edge-rows.ts";
import { type Graph, NONE } from "./graph.ts";
import type { Hop } from "./walk.ts";

type Edges = Pick<Lineage, "tables" | "columns" | "indirect">;

export const noEdges = (): Edges => ({ tables: [], columns: [], indirect: [] });

const nameOf = (tables: Graph["tables"], table: number): string | null =>
  table === NONE ? null : at(tables, table).name;

function endOf(table: string | null, column: string, field: string | undefined): ColumnEdge["source"] {
  return table === null ? null : field === undefined ? { table, column } : { table, column, field };
}

/** Makes the object for one row, which is only ever done for an answer. */
export function addEdge(edges: Edges, graph: Graph, row: number, hop?: Hop, withSteps = false): void {
  const { strings, tables, edges: rows } = graph;
  const source = nameOf(tables, cell(rows, row, Field.source));
  const target = nameOf(tables, cell(rows, row, Field.target));
  const { name: task, repository } = at(graph.tasks, cell(rows, row, Field.task));
  const file = at(strings, cell(rows, row, Field.file));
  const line = cell(rows, row, Field.line);
  const walked = hop && { direction: hop.direction, depth: hop.depth };
  const observed = hasBit(rows, row, OBSERVED) || undefined;
  const origin = (observed || repository) && defined({ observed, repository });
  const kind = kindOf(rows, row);
  if (kind === "table") {
    const edge = { source, target, task, file, line };
    edges.tables.push(walked || origin ? Object.assign(edge, walked, origin) : edge);
    return;
  }
  const sourceName = hop?.through ?? textAt(graph, row, Field.sourceName) ?? "";
  let edge: ColumnEdge | IndirectEdge;
  if (isIndirect(kind)) {
    edge = { source: { table: source ?? "", column: sourceName }, target, use: kind, task, file, line };
    edges.indirect.push(edge);
  } else {
    const { sourceField, targetField, steps } = detailOf(graph, row);
    const from = endOf(source, sourceName, sourceField);
    const to = endOf(target, hop?.through ?? textAt(graph, row, Field.targetName) ?? "", targetField);
    const expression = textAt(graph, row, Field.expression);
    edge =
      expression === undefined
        ? { source: from, target: to, kind, task, file, line }
        : { source: from, target: to, kind, expression, task, file, line };
    // An edge that no query spells out, such as an observed one, has at most its own expression.
    if (withSteps) edge.steps = steps ?? (expression === undefined ? [] : [{ expression, file, line }]);
    edges.columns.push(edge);
  }
  if (hasBit(graph.edges, row, AMBIGUOUS) || (hop?.through !== undefined && hasBit(graph.edges, row, NAMES_UNSURE)))
    edge.ambiguous = true;
  if (walked || origin) Object.assign(edge, walked, origin);
}

export function nodesFor(graph: Graph, tables: Iterable<number>): LineageNode[] {
  const nodes: LineageNode[] = [];
  for (const table of tables) {
    if (table === NONE) continue;
    const { name, type, external, owner, location, transient } = at(graph.tables, table);
    if (transient) continue;
    const node: LineageNode = { name, type, external, columns: columnsOf(graph, table) };
    if (!at(graph.columns, table).complete) node.partial = true;
    if (owner !== undefined) node.owner = owner;
    if (location !== undefined) node.location = location;
    nodes.push(node);
  }
  return nodes.sort((a, b) => compareText(a.name, b.name));
}

export function untracedEntry(graph: Graph, { task, file, line, kind, reason }: Graph["untraced"][number]): Untraced {
  const { name, repository } = at(graph.tasks, task);
  const entry: Untraced = { task: name, file, line, kind, reason };
  if (repository !== undefined) entry.repository = repository;
  return entry;
}
