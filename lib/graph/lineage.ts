import { at, compareText, defined, groupBy } from "../model/collections.ts";
import type { Exposure, Lineage, LineageQuery } from "../model/documents.ts";
import { HeadwaterError, unknownName } from "../model/errors.ts";
import { fieldOfPath } from "../model/fields.ts";
import { columnsOf } from "./columns.ts";
import { exposuresOf } from "./consumers.ts";
import { type Edges, rowsInto, rowsOutOf } from "./edge-index.ts";
import { cell, Field, isIndirect, kindOf } from "./edge-rows.ts";
import { findTable, plainName } from "./find-table.ts";
import { gapsAround, gapsWithUnknownReads } from "./gaps-around.ts";
import { type Graph, NONE, STAR } from "./graph.ts";
import { addEdge, nodesFor, noEdges, untracedEntry } from "./lineage-document.ts";
import { pageOf } from "./page.ts";
import { type Direction, type Hop, type WalkRules, walk } from "./walk.ts";

/** A whole project's lineage, or a walk from a table or column. */
export function lineage(graph: Graph, query: LineageQuery = {}): Lineage {
  if (query.table !== undefined) return walked(graph, findTable(graph, query.table), query);
  checkPageQuery(query);
  const { nodes, rows, untraced, diagnostics, next } = pageOf(graph, query.offset, query.limit);
  const document: Lineage = { nodes, tables: [], columns: [], indirect: [], untraced, diagnostics };
  for (let index = 0; index < rows.length; index++) addEdge(document, graph, rows[index] as number);
  return next === undefined ? document : { ...document, truncated: true, next };
}

export function checkPageQuery({ column, field, steps }: LineageQuery): void {
  if (steps) throw new HeadwaterError("invalid", "steps are listed in a walk: give a table too");
  if (field !== undefined) throw new HeadwaterError("invalid", "a field needs its table and column: give all three");
  if (column !== undefined) throw new HeadwaterError("invalid", "a column needs its table: give both");
}

/** The field at which a walk starts, as edges spell it. */
export function startField({ column, field }: LineageQuery): string | undefined {
  if (field === undefined) return undefined;
  if (column === undefined) throw new HeadwaterError("invalid", "a field needs its column: give both");
  const found = fieldOfPath(field);
  if (found.exact && found.field) return found.field;
  throw new HeadwaterError("invalid", `"${field}" is not a field: write its keys with dots, as in address.city`);
}

/** The walks that a query asks for. */
export function walksOf(query: LineageQuery): WalkRules[] {
  const {
    direction = "both",
    depth = Number.POSITIVE_INFINITY,
    indirect = false,
    limit = Number.POSITIVE_INFINITY,
  } = query;
  const directions: Direction[] = direction === "both" ? ["upstream", "downstream"] : [direction];
  return directions.map((way) => ({ direction: way, depth, indirect, limit }));
}

export function walked(
  graph: Graph,
  table: number,
  query: LineageQuery,
  walks: readonly WalkRules[] = walksOf(query),
): Lineage {
  const { direction, indirect = false, limit = Number.POSITIVE_INFINITY } = query;
  const column = query.column === undefined ? undefined : findColumn(graph, table, query.column);
  const field = startField(query);
  const hops: Hop[] = [];
  const tables = new Set<number>();
  const gaps = new Set<Graph["untraced"][number]>();
  let truncated = false;
  let exposures: Exposure[] = [];
  for (const rules of walks) {
    const found = walk(graph, [{ table, column, field }], rules);
    for (const hop of found.hops) hops.push(hop);
    for (const reached of found.tables) {
      tables.add(reached);
      for (const gap of gapsAround(graph)[rules.direction].get(reached) ?? []) gaps.add(gap);
    }
    truncated ||= found.truncated;
    if (rules.direction === "downstream") exposures = exposuresOf(graph, found.tables);
  }
  if (direction !== "upstream") for (const gap of gapsWithUnknownReads(graph)) gaps.add(gap);
  const beside = companions(graph, hops, column === undefined, indirect);
  // A table walk keeps its table edges, and fills what is left of the limit with their columns.
  const room = column === undefined ? Math.max(0, limit - hops.length) : beside.length;

  const edges = noEdges();
  for (const hop of [...hops, ...beside.slice(0, room)]) addEdge(edges, graph, hop.row, hop, query.steps);
  const { name } = at(graph.tables, table);
  const files = new Set([...edges.tables.map((edge) => edge.file), ...[...gaps].map((gap) => gap.file)]);
  return {
    nodes: nodesFor(graph, tables),
    ...edges,
    untraced: [...gaps].slice(0, limit).map((entry) => untracedEntry(graph, entry)),
    // A file that could not be read may hide an edge anywhere.
    diagnostics: graph.diagnostics
      .filter(({ severity, file }) => severity === "error" || files.has(file))
      .slice(0, limit),
    ...(exposures.length > 0 && { exposures }),
    start: { table: name, ...defined({ column, field }) },
    truncated: truncated || beside.length > room,
  };
}

/** The column edges beside a walk's table edges, or the table edges beside its column edges. */
function companions(graph: Graph, hops: readonly Hop[], wantColumns: boolean, indirect: boolean): Hop[] {
  const { edges } = graph;
  const found: Hop[] = [];
  for (const [direction, sameWay] of groupBy(hops, (hop) => hop.direction)) {
    for (const [target, sameTarget] of groupBy(sameWay, (hop) => cell(edges, hop.row, Field.target))) {
      const depths = new Map(sameTarget.toReversed().map((hop) => [cell(edges, hop.row, Field.source), hop.depth]));
      if (wantColumns && direction === "upstream") depths.set(NONE, at(sameTarget, 0).depth);
      for (const row of rowsInto(graph)(target)) {
        const kind = kindOf(edges, row);
        if ((kind === "table") === wantColumns || (isIndirect(kind) && !indirect)) continue;
        const source = cell(edges, row, Field.source);
        const depth = depths.get(source);
        if (depth !== undefined && (wantColumns || source !== NONE)) found.push({ row, direction, depth });
      }
    }
  }
  return found.sort((a, b) => compareText(b.direction, a.direction) || a.depth - b.depth);
}

/** The name that a column would have, of a table with these. */
export const columnNamed = (wanted: string, names: readonly string[]): string =>
  names.includes(wanted.toLowerCase()) ? wanted.toLowerCase() : plainName(wanted);

/** An edge which shows that a table may have a column that is not among those listed for it. */
export function rowCarrying(graph: Edges, table: number, column: string, isComplete: boolean): number | undefined {
  const carries = (row: number, field: number): boolean => {
    const carried = graph.strings[cell(graph.edges, row, field)];
    return carried === column || (carried === STAR && !isComplete);
  };
  return (
    rowsInto(graph)(table).find((row) => carries(row, Field.targetName)) ??
    rowsOutOf(graph)(table).find((row) => carries(row, Field.sourceName))
  );
}

export function findColumn(graph: Graph, table: number, wanted: string): string {
  const names = columnsOf(graph, table);
  const name = columnNamed(wanted, names);
  if (name === STAR || names.includes(name)) return name;
  if (rowCarrying(graph, table, name, at(graph.columns, table).complete) !== undefined) return name;
  throw new HeadwaterError("not-found", `${at(graph.tables, table).name}: ${unknownName("column", wanted, names)}`);
}
