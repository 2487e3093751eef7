import { findTable, plainName } from "../graph/find-table.ts";
import { type Graph, type GraphTable, NONE } from "../graph/graph.ts";
import { at } from "../model/collections.ts";
import { HeadwaterError, unknownName } from "../model/errors.ts";
import { edgesOfTask, type TaskEdge } from "./task-edges.ts";

export const SYSTEM_TABLES = ["table-lineage", "column-lineage"] as const;
export type SystemTable = (typeof SYSTEM_TABLES)[number];

const END = ["table_full_name", "table_catalog", "table_schema", "table_name", "path", "type"];

/** Those of Unity Catalog's `system.access.table_lineage` and `column_lineage`, in order. */
export function headerOf(table: SystemTable): string[] {
  const end = table === "column-lineage" ? [...END, "column_name"] : END;
  return [
    ...["account_id", "metastore_id", "workspace_id", "entity_type", "entity_id", "entity_run_id"],
    ...["source", "target"].flatMap((side) => end.map((name) => `${side}_${name}`)),
    ...["created_by", "event_time", "event_date"],
  ];
}

export type SystemRow = (string | null)[];

/** The commit that stands for a run. */
export interface Run {
  commit?: string;
  author?: string;
  /** ISO 8601. */
  time: string;
}

export interface RowFilter {
  /** A name or a location, on either side. */
  table?: string;
  source?: string;
  target?: string;
  /** On the side that `table` matched, or else on either. */
  column?: string;
  task?: string;
  /** Also give guessed edges and those of `*`. */
  uncertain?: boolean;
}

export function* systemRows(graph: Graph, table: SystemTable, run: Run, filter: RowFilter = {}): Generator<SystemRow> {
  const isWanted = matcher(graph, filter);
  const { accountId = null, metastoreId = null, workspaceId = null } = graph.unityCatalog ?? {};
  const time = new Date(run.time).toISOString();
  const event = [run.author ?? null, time.replace("Z", "+0000"), time.slice(0, 10)];
  const end = (index: number, column: string | undefined): SystemRow => [
    ...tableCells(graph.tables[index]),
    ...(table === "column-lineage" ? [column ?? null] : []),
  ];
  for (const [index, { name, entity }] of graph.tasks.entries()) {
    if (filter.task !== undefined && filter.task !== name) continue;
    const start = [accountId, metastoreId, workspaceId, entity, name, run.commit ?? null];
    const edges = edgesOfTask(graph, index).filter((edge) => filter.uncertain || !edge.uncertain);
    const listed = table === "table-lineage" ? edges.filter(({ kind }) => kind === "table") : columnEdges(edges);
    for (const { source, sourceColumn, target, targetColumn } of listed.filter(isWanted))
      yield [...start, ...end(source, sourceColumn), ...end(target, targetColumn), ...event];
  }
}

/** A value made from no column has no row, and a column that is read but written nowhere has one with no target. */
function columnEdges(edges: readonly TaskEdge[]): TaskEdge[] {
  const read = ({ source, sourceColumn }: TaskEdge): string => JSON.stringify([source, sourceColumn]);
  const fromColumns = edges.filter(({ sourceColumn }) => sourceColumn !== undefined);
  const written = fromColumns.filter(({ targetColumn }) => targetColumn !== undefined);
  const used = new Set(written.map(read));
  const onlyRead = fromColumns.filter((edge) => !used.has(read(edge))).map((edge) => ({ ...edge, target: NONE }));
  const distinct = [...written, ...onlyRead].map(
    (edge) => [`${read(edge)} ${edge.target} ${edge.targetColumn}`, edge] as const,
  );
  return [...new Map(distinct).values()];
}

function tableCells(table: GraphTable | undefined): SystemRow {
  if (!table) return END.map(() => null);
  const { fullName, type, location = null } = table;
  if (type === "PATH") return [null, null, null, null, fullName, type];
  const parts = fullName.split(".");
  return [fullName, parts.slice(0, -2).join(".") || null, parts.at(-2) ?? null, parts.at(-1) ?? null, location, type];
}

function matcher(graph: Graph, filter: RowFilter): (edge: TaskEdge) => boolean {
  const tasks = graph.tasks.map(({ name }) => name);
  if (filter.task !== undefined && !tasks.includes(filter.task))
    throw new HeadwaterError("not-found", unknownName("task", filter.task, tasks));
  const named = (name: string | undefined): ((table: number) => boolean) => {
    if (name === undefined) return () => true;
    const found = findTable(graph, name);
    return (table) => table === found || table === at(graph.tables, found).twin;
  };
  const [isTable, isSource, isTarget] = [named(filter.table), named(filter.source), named(filter.target)];
  const column = filter.column === undefined ? undefined : plainName(filter.column);
  const isEnd = (table: number, name: string | undefined): boolean => isTable(table) && (column ?? name) === name;
  return ({ source, sourceColumn, target, targetColumn }) =>
    isSource(source) && isTarget(target) && (isEnd(source, sourceColumn) || isEnd(target, targetColumn));
}
