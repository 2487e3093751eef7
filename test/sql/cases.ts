/**
 * The fixture files. A case is `# title [dialects]`, its SQL, a line `--`, then what is expected:
 *
 *   t.c <- a.x a.y            a column's sources: `none` for a constant, and `?` after an ambiguous one
 *   untraced                  the task is listed as untraced
 *   error HW-SQL-001 2:5      a diagnostic
 *   table t <- a b            table edges, checked where any are given
 *   filter a.x                indirect edges (or join, group, sort), checked where any are given
 */
import { readdirSync, readFileSync } from "node:fs";
import { analyze } from "../../lib/index.ts";
import { groupBy } from "../../lib/model/collections.ts";

const FOLDER = new URL("../fixtures/sql/", import.meta.url);

export const CASES = readdirSync(FOLDER).flatMap((file) =>
  readFileSync(new URL(file, FOLDER), "utf8")
    .split(/^# /m)
    .slice(1)
    .flatMap((text) => {
      const [, title, dialects, sql, expected] = /^(.*) \[(.*)\]\n([\s\S]*?)\n--\n([\s\S]*)$/.exec(text);
      const lines = expected.split("\n").filter(Boolean).sort();
      return dialects.split(" ").map((dialect) => ({ file, title, dialect, sql, expected: lines }));
    }),
);

const columnName = (column) => (column ? `${column.table}.${column.column}` : "none");

const grouped = (edges, keyOf, sourceOf) =>
  [...groupBy(edges, keyOf)].map(([key, group]) => `${key} ${[...new Set(group.map(sourceOf))].sort().join(" ")}`);

export const lineageOf = async (sql, dialect) => (await analyze({ "q.sql": sql }, { dialect })).lineage();

/** A lineage document in the words of a fixture. */
export function linesOf({ columns, tables, indirect, untraced, diagnostics }) {
  return [
    ...grouped(
      columns,
      (edge) => `${columnName(edge.target)} <-`,
      (edge) => columnName(edge.source) + (edge.ambiguous ? "?" : ""),
    ),
    ...grouped(
      tables,
      (edge) => `table ${edge.target ?? "none"} <-`,
      (edge) => edge.source ?? "none",
    ),
    ...grouped(
      indirect,
      (edge) => edge.use,
      (edge) => columnName(edge.source),
    ),
    ...(untraced.length > 0 ? ["untraced"] : []),
    ...diagnostics.map(({ code, line, column }) => `error ${code} ${line}:${column}`),
  ].sort();
}
