/** What is kept of the statements that calls have read: each side keeps its own, and what fills the temporary tables they read. */

import { qualified } from "../../model/namespace.ts";
import { type ParsedStatement, type Script, statementsOf, temporariesOf } from "../../model/script.ts";
import { assembleScript, readsOf } from "../assemble.ts";
import type { Reading } from "../parser.ts";
import { moveToLine, renameTables } from "../renaming.ts";
import { callOf, type Frame } from "./frames.ts";

export interface Kept {
  statement: ParsedStatement;
  /** The statement that it is made from, in the reading. */
  original: ParsedStatement;
  isOwn: boolean;
}

export class Slicer {
  readonly temporaries: Set<string>;
  private readonly reading: Reading;
  private readonly reads: string[][];

  constructor(reading: Reading) {
    this.reading = reading;
    this.reads = reading.statements.map((statement) => readsOf(statement).map(({ name }) => name));
    this.temporaries = temporariesOf(reading.statements);
  }

  frameOf(statement: ParsedStatement): Frame | undefined {
    return this.reading.routines.origins.get(statement)?.frame;
  }

  /** The statements that `call` read itself, or with none those of the text, and before them what they need. */
  slice(call: Frame | undefined): Kept[] {
    const needed = new Set<string>();
    const kept: Kept[] = [];
    for (let index = this.reads.length - 1; index >= 0; index--) {
      const original = this.reading.statements[index] as ParsedStatement;
      const isOwn = callOf(this.frameOf(original)) === call;
      const writes = isOwn ? original.writes : original.writes?.filter(({ name }) => needed.has(name));
      if (!isOwn && !writes?.length) continue;
      for (const name of this.reads[index] ?? []) if (this.temporaries.has(name)) needed.add(name);
      // An INSERT takes its columns from the table's definition.
      for (const { name, mode } of writes ?? [])
        if (this.temporaries.has(name) && mode !== "create" && mode !== "declare") needed.add(name);
      const { line, schema, ctes, recursive, untraced } = original;
      const statement = isOwn ? original : { line, schema, ctes, recursive, untraced, writes };
      kept.push({ statement, original, isOwn });
    }
    return kept.reverse();
  }

  /** A copy that means the same in another file's script: with the file that it is from, and its names completed. */
  moved({ statement, original }: Kept, file: string | undefined, host: string | undefined): ParsedStatement {
    const { frame, namespace } = this.reading.routines.origins.get(original) ?? {};
    const { use: _, routine: _routine, ...copy } = structuredClone(statement);
    if (namespace) renameTables(copy, (name) => (this.temporaries.has(name) ? name : qualified(name, namespace)));
    const call = callOf(frame);
    const from = call ? call.routine.file : file;
    return from === undefined || from === host ? copy : { ...copy, file: from };
  }
}

/** Leaves out the `spare` statements, but for their writes of temporary tables that the others read. */
export function withoutSpare(
  statements: ParsedStatement[],
  spare: ReadonlySet<ParsedStatement>,
  temporaries: ReadonlySet<string>,
): ParsedStatement[] {
  if (spare.size === 0) return statements;
  const needed = new Set<string>();
  const kept: ParsedStatement[] = [];
  for (const statement of statements.toReversed()) {
    const writes = statement.writes?.filter(({ name }) => needed.has(name));
    if (spare.has(statement) && !writes?.length) continue;
    for (const { name } of readsOf(statement)) if (temporaries.has(name)) needed.add(name);
    kept.push(spare.has(statement) ? { ...statement, writes, query: undefined } : statement);
  }
  return kept.reverse();
}

/** Puts each statement from another file on the line of the next that is the script's own. */
export function onOwnLines(script: Script): Script {
  const statements = structuredClone(statementsOf(script));
  let line = 1;
  for (const statement of statements.toReversed()) {
    if (statement.file === undefined) line = statement.line;
    else moveToLine(statement, line);
    delete statement.file;
  }
  return assembleScript(statements, script.diagnostics);
}
