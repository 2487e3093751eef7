import { lastPart } from "../model/names.ts";
import type { Query, TableSource } from "../model/query.ts";
import { type ParsedStatement, type Script, statementsOf } from "../model/script.ts";
import { assembleScript } from "./assemble.ts";
import { isHolder } from "./lowering.ts";

/** Calls `visit` once for each object in a statement or a query. */
function walk(root: object, visit: (value: object) => void): void {
  const seen = new Set([root]);
  for (const value of seen) {
    visit(value);
    for (const [key, item] of Object.entries(value))
      if (key !== "refs" && typeof item === "object" && item !== null) seen.add(item);
  }
}

/** Puts all of a query on one line, where it stands in for a call. */
export function moveToLine(query: Query | ParsedStatement, line: number): void {
  walk(query, (value) => "line" in value && Object.assign(value, { line }));
}

/** Gives the tables that a statement reads, writes and drops other names. Columns are still qualified by the old ones. */
export function renameTables(statement: ParsedStatement, renamed: (name: string) => string | undefined): void {
  walk(statement, (value) => {
    if (!isTable(value) || value.path || value.cte) return;
    const name = renamed(value.name) ?? value.name;
    // What holds a variable is never named by a column.
    if (lastPart(name) !== lastPart(value.name) && !isHolder(value.name)) value.alias ??= lastPart(value.name);
    value.name = name;
  });
  for (const write of statement.writes ?? []) if (!write.path) write.name = renamed(write.name) ?? write.name;
  if (statement.drops) statement.drops = statement.drops.map((name) => renamed(name) ?? name);
}

/** The script with other names for some tables: one map, or none, for each statement. */
export function withTablesRenamed(
  script: Script,
  renamings: readonly (ReadonlyMap<string, string | undefined> | undefined)[],
): Script {
  const statements = structuredClone(statementsOf(script));
  for (const [index, statement] of statements.entries()) {
    const names = renamings[index];
    if (names?.size) renameTables(statement, (name) => names.get(name));
  }
  return { ...script, ...assembleScript(statements, script.diagnostics) };
}

function isTable(value: object): value is TableSource {
  return "kind" in value && value.kind === "table";
}
