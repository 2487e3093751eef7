import { gapOf } from "../../model/gap.ts";
import { lastPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import type { Output } from "../../model/query.ts";
import type { TableMention, Write } from "../../model/script.ts";
import { readsOf } from "../assemble.ts";
import { noteComputed } from "../ddl/derived.ts";
import { selectAll, tableSource } from "../lowering.ts";
import type { TableName } from "../names.ts";
import type { Parser, Reading } from "../parser.ts";
import type { Block } from "./block.ts";
import { noteTruncationInLoops } from "./loops.ts";

/** A temporary table's definition, and the arm of an IF that it stands in. */
export interface Temporary {
  write: Write;
  block: Block;
  arm: number | undefined;
  computed?: Output[];
}

/** What both IF and ELSE create holds the rows of either after END IF, so the first arm's are kept aside till then. */
export function noteTemporary(p: Parser, write: Write): void {
  const { block, reading } = p;
  const { name, line } = write;
  reading.temporaries ??= new Map();
  if (!name.startsWith("@")) reading.temporaryTables.add(name);
  const earlier = reading.temporaries.get(name);
  reading.temporaries.set(name, { write, block, arm: block.branched ? block.arms : undefined });
  if (earlier?.block !== block || earlier.arm !== block.arms - 1 || write.mode !== "create") return;
  const aside = { name: `@${name}#${++reading.assignments}`, line };
  p.statement.writes?.unshift({ ...aside, mode: "create", temporary: true, query: selectAll(tableSource(write)) });
  block.afterIf.push({
    name,
    line,
    mode: "insert",
    temporary: true,
    byName: true,
    query: selectAll(tableSource(aside)),
  });
}

/** A temporary table that is surely emptied keeps its columns and loses their sources. Says whether it is one. */
export function emptyTemporary(p: Parser, { name, line }: TableMention): boolean {
  noteTruncationInLoops(p, name);
  const defined = p.block.branched ? undefined : p.reading.temporaries?.get(name)?.write;
  if (defined) {
    const { generated } = defined;
    const computed = p.reading.temporaries?.get(name)?.computed ?? [];
    const query = selectAll(tableSource({ name, line }));
    p.write({ name, line, mode: "declare", temporary: true, query, ...(generated && { generated }) });
    noteComputed(p, defined, computed);
  }
  return defined !== undefined;
}

/** A global temporary table that the text only defines is one that other files fill and read, so they must see its columns. */
export function makeUnusedGlobalsLasting({ globalTemporaries, statements }: Reading): void {
  if (globalTemporaries.length === 0) return;
  const used = new Set(
    statements.flatMap((statement) =>
      [
        ...readsOf(statement),
        ...(statement.writes ?? []).filter(({ mode }) => mode !== "declare" && mode !== "alter"),
      ].map(({ name }) => name),
    ),
  );
  for (const definition of globalTemporaries) if (!used.has(definition.name)) delete definition.temporary;
}

const ALWAYS_TEMPORARY = /^(?:_session\.|pg_temp\w*\.|tempdb\.(?:dbo)?\.(?=#))/;
const MAYBE_TEMPORARY = /^(?:(?:system\.)?session|temp(?:\.main)?)\.(?=[^.]+$)/;

/** Gives a temporary table the name that it was made under, however it is qualified: `pg_temp.t`, `_SESSION.t`. */
export function inSession(p: Parser, table: TableName): TableName {
  const { temporaries, namespace } = p.reading;
  const { temporarySchema } = p.syntax;
  const name = lastPart(table.name);
  const isOwnSchema = temporarySchema !== undefined && table.parts[0] === temporarySchema && table.parts.length > 1;
  if (isOwnSchema && temporarySchema === "session") return { ...table, inSession: true };
  if (isOwnSchema || ALWAYS_TEMPORARY.test(table.name)) return { ...table, name, parts: [name], inSession: true };
  if (temporaries === undefined || temporaries.has(table.name)) return table;
  if (MAYBE_TEMPORARY.test(table.name) && temporaries.has(name)) return { ...table, name, parts: [name] };
  // Snowflake keeps them in the schema that is in use.
  if (!p.syntax.stages) return table;
  const full = qualified(table.name, namespace);
  const made = [full, full.slice(full.indexOf(".") + 1), name].find(
    (other) => temporaries.has(other) && qualified(other, namespace) === full,
  );
  return made === undefined ? table : { ...table, name: made };
}

/** `#t`, or a table variable, where nothing in the text has made it: it is still no real table. */
export function noteForeignTemporary(p: Parser, { name, line }: TableMention): void {
  const { temporaries, routines } = p.reading;
  if (temporaries?.has(name) || p.block.foreignTemporaries.has(name)) return;
  if (name.startsWith("@") && !p.block.variables.has(name)) return;
  p.block.foreignTemporaries.add(name);
  const write: Write = { name, line, mode: "insert", temporary: true };
  if (name.startsWith("#")) {
    const gap = gapOf(
      "missing-code",
      `the temporary table ${name} is made by a caller or a session that no file shows`,
      name,
    );
    write.query = { kind: "opaque", line, from: [], gap };
    if (routines.frame && !routines.library) routines.frame.routine.needsCaller = true;
  }
  p.keep({ line, writes: [write] });
}
