import { at, defined } from "../../model/collections.ts";
import type { TableDescription } from "../../model/task.ts";
import type { GraphTable } from "../graph.ts";
import { trimLocation } from "../link/table-keys.ts";
import type { Outline, UnitTable } from "../link/topics.ts";
import type { TableEffect } from "../trace/edge-record.ts";

/** What one unit says of a table, with what the table takes from the tasks that write it. */
export interface TableNote extends Omit<UnitTable, "key" | "name"> {
  owner?: string;
  description?: string;
  /** Of the first task that fills it, and of the first that writes it in any way. */
  filledIn?: string;
  writtenIn?: string;
}

/** In the order of the outline's tables. A table that it only reads has no note. */
export function notesOf({ tables, tasks }: Outline): (TableNote | undefined)[] {
  const notes = tables.map(({ type, location, comment, filled }): TableNote | undefined =>
    (type ?? location ?? comment ?? filled) === undefined ? undefined : { type, location, comment, filled },
  );
  for (const { writes, owner, description, file, declaration } of tasks) {
    for (const table of writes) {
      const note = notes[table] ?? {};
      notes[table] = note;
      if (owner) note.owner ??= owner;
      if (description) note.description ??= description;
      if (!declaration) note.filledIn ??= file;
      note.writtenIn ??= file;
    }
  }
  return notes;
}

/** Adds a later unit's note to those before it. */
export function withNote(earlier: TableNote | undefined, later: TableNote): TableNote {
  return earlier ? { ...later, ...defined(earlier), type: later.type ?? earlier.type } : later;
}

/** Fills in a bare table. What the project's files say of it beats what its tasks do. */
export function describeTable(
  table: GraphTable,
  note: TableNote | undefined,
  descriptions: readonly TableDescription[],
): void {
  if (note) {
    const { type, location, comment, filled, owner, description, filledIn, writtenIn } = note;
    if (filled) table.external = false;
    const file = table.external ? writtenIn : filledIn;
    if (type !== undefined && table.type !== "PATH") table.type = type;
    if (location !== undefined) table.location = location;
    if (owner !== undefined) table.owner = owner;
    if ((comment ?? description) !== undefined) table.description = comment ?? description;
    if (file !== undefined) table.file = file;
  }
  for (const description of descriptions) Object.assign(table, description, gathered([table, description]));
}

/** Adds the tags that only tracing shows: those carried from views, and those of a column that an ALTER renames. */
export function addTracedTags(table: GraphTable, effects: readonly TableEffect[]): void {
  if (!table.columnTags && !effects.some(({ tags }) => tags)) return;
  const add = (column: string, tags: string[]): void =>
    void Object.assign(table, gathered([table, { columnTags: { [column]: tags } }]));
  const carried = effects.flatMap(({ tags = [] }) =>
    tags.map(([column, tag]) => ({ columnTags: { [column]: [tag] } })),
  );
  if (carried.length > 0) Object.assign(table, gathered([table, ...carried]));
  for (const change of table.columnTags ? effects.flatMap(({ changes = [] }) => changes) : []) {
    for (const [from, to] of (change.mode === "alter" && change.rename) || [])
      for (const [column, tags] of Object.entries(table.columnTags ?? {})) if (column === from) add(to, tags);
  }
}

/** What adds up, where several files or repositories speak of one table. */
export function gathered(views: readonly TableDescription[]): Pick<GraphTable, "consumers" | "columnTags"> {
  const consumers = views.flatMap((view) => view.consumers ?? []);
  const tags = new Map<string, string[]>();
  for (const [column, own] of views.flatMap((view) => Object.entries(view.columnTags ?? {})))
    tags.set(column, [...new Set([...(tags.get(column) ?? []), ...own])]);
  return defined({
    consumers: consumers.length > 0 ? consumers : undefined,
    columnTags: tags.size > 0 ? Object.fromEntries(tags) : undefined,
  });
}

/** Pairs each table that has a location with the path that names the same data. */
export function pairLocations(tables: readonly GraphTable[]): void {
  if (!tables.some((table) => table.location !== undefined)) return;
  const paths = new Map<string, number>();
  for (const [index, table] of tables.entries()) if (table.type === "PATH") paths.set(trimLocation(table.name), index);
  for (const [index, table] of tables.entries()) {
    const sameLocationAs = table.location === undefined ? undefined : paths.get(trimLocation(table.location));
    if (sameLocationAs === undefined || sameLocationAs === index) continue;
    table.sameLocationAs = sameLocationAs;
    at(tables, sameLocationAs).sameLocationAs = index;
  }
}
