/** Edges as short lines, so that a test reads as a specification. */

const end = (column) => (column ? `${column.table}.${column.column}` : "none");

export const tableEdges = ({ tables }) =>
  tables.map(({ source, target }) => `${source ?? "none"} -> ${target ?? "none"}`).sort();

export const columnEdges = ({ columns }) =>
  columns.map(({ source, target, ambiguous }) => `${end(source)} -> ${end(target)}${ambiguous ? " ?" : ""}`).sort();
