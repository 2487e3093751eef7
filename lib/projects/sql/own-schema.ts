/** In some engines a bare name in a view, routine or trigger means the table of that object's schema, if there is one. */
import { topic } from "../../engine/topic.ts";
import { lastPart } from "../../model/names.ts";
import { namespaceAfter, qualified } from "../../model/namespace.ts";
import type { Namespace } from "../../model/routine.ts";
import { type Script, type StatementOutline, temporariesOf } from "../../model/script.ts";
import type { FormatContext, Questions } from "../format.ts";

/** By schema and name. */
const DEFINED_TABLES = topic<true>("sql.tables");

const keyOf = (name: string): string => name.split(".").slice(-2).join(".");

function definedTables({ outline, ownSchemaFirst }: Script): Set<string> {
  const keys = new Set<string>();
  let namespace: Namespace | undefined;
  for (const { writes, use } of ownSchemaFirst ? outline : []) {
    for (const { name, mode, temporary, path } of writes)
      if ((mode === "create" || mode === "declare") && !temporary && !path) keys.add(keyOf(qualified(name, namespace)));
    if (use) namespace = namespaceAfter(namespace, use);
  }
  return keys;
}

export function declareTables(script: Script, context: FormatContext): void {
  for (const key of definedTables(script)) if (key.includes(".")) context.declare(DEFINED_TABLES, key, true);
}

/** Gives the test of whether `script` or another file of the project defines a table. */
export function tableFinder(script: Script, questions: Questions): (name: string) => boolean {
  // The answers leave out what this file declared.
  const own = definedTables(script);
  return (name) => own.has(keyOf(name)) || questions.first(DEFINED_TABLES, keyOf(name)) === true;
}

/** The script with those bare names qualified whose table a file of the project defines. */
export async function withOwnSchemas(script: Script, questions: Questions): Promise<Script> {
  if (!script.ownSchemaFirst) return script;
  const temporaries = temporariesOf(script.outline);
  const candidatesOf = ({ schema, reads, writes }: StatementOutline): string[] => {
    // Scripts mean these by a bare name too, so only `defaultSchema` may complete it, for all of them at once.
    if (schema === undefined || /^(?:dbo|public)$/.test(lastPart(schema))) return [];
    // `CREATE VIEW rpt.orders AS SELECT * FROM orders` does not read itself.
    const view = writes.find(({ type }) => type === "VIEW")?.name;
    return [...reads, ...writes].flatMap(({ name, path }) =>
      path || name.includes(".") || temporaries.has(name) || `${schema}.${name}` === view ? [] : `${schema}.${name}`,
    );
  };
  const candidates = script.outline.map(candidatesOf);
  const keys = new Set(candidates.flat().map(keyOf));
  if (keys.size === 0) return script;
  await questions.prefetch(DEFINED_TABLES, keys);
  const known = new Set([...keys].filter(tableFinder(script, questions)));
  if (known.size === 0) return script;
  const { withTablesRenamed } = await import("../../sql/renaming.ts");
  const renamings = candidates.map(
    (names) => new Map(names.filter((name) => known.has(keyOf(name))).map((name) => [lastPart(name), name])),
  );
  return withTablesRenamed(script, renamings);
}
