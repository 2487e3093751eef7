/** A loop whose body reads a variable or a temporary table before it fills it is read twice, so that the read has a source. */
import { groupBy } from "../../model/collections.ts";
import { type ParsedStatement, temporariesOf, type Write } from "../../model/script.ts";
import { readsOf } from "../assemble.ts";
import type { Parser } from "../parser.ts";
import type { Tokens } from "../tokens.ts";
import type { Block } from "./block.ts";
import type { Variable } from "./variables.ts";

/** An open loop, with the state to go back to at the start of its body. */
export interface Loop {
  tokens: Tokens;
  bodyAt: number;
  /** T-SQL's loop ends with a bare END: the one that comes while this many BEGINs are open. */
  openBegins: number | undefined;
  variables: Map<string, Variable>;
  foreignTemporaries: string[];
  counts: Record<"statements" | "diagnostics" | "refusals" | "invoked" | "results", number>;
  /** The variables that the body read before it filled them. */
  readEarly: Set<string>;
  /** The variables as they were at the body's first branch. What was assigned before that is assigned in every round. */
  atFirstBranch?: Map<string, Variable>;
  /** The temporary tables that the body empties, by the number of statements before. */
  truncations: [position: number, table: string][];
  /** The variables and temporary tables that earlier rounds have filled for this one. */
  carried: Set<string>;
}

/** With the cursor at the first token of the body. */
export function beginLoop(p: Parser, openBegins?: number, carried = new Set<string>()): void {
  const { block, reading, tokens } = p;
  const { statements, diagnostics, refusals, routines } = reading;
  p.flushStatement();
  block.loops.push({
    tokens,
    bodyAt: p.at,
    openBegins,
    variables: new Map(block.variables),
    foreignTemporaries: [...block.foreignTemporaries],
    counts: {
      statements: statements.length,
      diagnostics: diagnostics.length,
      refusals: refusals.length,
      invoked: routines.invoked.length,
      results: routines.results.size,
    },
    readEarly: new Set(),
    truncations: [],
    carried,
  });
}

export function noteReadInLoops({ loops, variables }: Block, name: string): void {
  const variable = variables.get(name);
  for (const loop of loops) {
    const before = loop.variables.get(name);
    const isReset = !variable?.hasFields && (loop.atFirstBranch ?? variables).get(name) !== before;
    if (!isReset && before?.holders.length === variable?.holders.length) loop.readEarly.add(name);
  }
}

export function noteBranchInLoops({ loops, variables }: Block): void {
  for (const loop of loops) loop.atFirstBranch ??= new Map(variables);
}

export function noteTruncationInLoops({ block, reading }: Parser, table: string): void {
  for (const loop of block.loops) loop.truncations.push([reading.statements.length - loop.counts.statements, table]);
}

/** At a loop's END. Says whether it moved back to read the body again. */
export function repeatLoop(p: Parser): boolean {
  const { block, reading } = p;
  const loop = block.loops.pop();
  if (loop === undefined) return false;
  const body = reading.statements.slice(loop.counts.statements);
  const variables = filledAfterRead(loop, block);
  const tables = tablesFilledAfterRead(p, loop, body);
  const fresh = [...variables.keys(), ...tables].filter((name) => !loop.carried.has(name));
  if (fresh[0] === undefined) return false;
  if (loop.tokens === p.tokens) reading.loopBudget -= p.at - loop.bodyAt;
  if (loop.tokens !== p.tokens || reading.loopBudget < 0) {
    const reason = `the loops are too long or deep to follow ${fresh[0]} from one round into the next`;
    p.untraced("unreadable", reason, fresh[0]);
    return false;
  }
  const holders = [...variables.values()].flatMap((variable) => variable.holders.map(({ table }) => table));
  rewind(p, loop, cutToWritesOf(body, holders, tables));
  for (const [name, variable] of variables) block.variables.set(name, variable);
  beginLoop(p, loop.openBegins, new Set([...loop.carried, ...fresh]));
  p.continues = true;
  return true;
}

/** A record's fields are variables of their own, named `r.field`. */
function filledAfterRead({ readEarly, variables: before }: Loop, { variables }: Block): Map<string, Variable> {
  const filled = new Map<string, Variable>();
  for (const [name, variable] of readEarly.size > 0 ? variables : []) {
    const [record = ""] = name.split(".");
    const earlier = before.get(name)?.holders;
    if (!readEarly.has(record) || variable.cursor || variable.holders.every((held) => earlier?.includes(held)))
      continue;
    filled.set(name, variable);
    const whole = variables.get(record);
    if (whole) filled.set(record, whole);
  }
  return filled;
}

/** The temporary tables that a round reads as the last one left them, and that it leaves with new rows. */
function tablesFilledAfterRead({ reading }: Parser, loop: Loop, body: readonly ParsedStatement[]): Set<string> {
  const [readEarly, emptied, filled] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const truncations = groupBy(loop.truncations, ([position]) => position);
  const truncateAt = (position: number): void => {
    for (const [, name] of truncations.get(position) ?? []) {
      emptied.add(name);
      filled.delete(name);
    }
  };
  for (const [position, statement] of body.entries()) {
    truncateAt(position);
    for (const { name, mode } of statement.writes ?? []) {
      if (!reading.temporaries?.has(name)) continue;
      if (readEarly.has(name) && (mode === "insert" || mode === "update" || mode === "create")) filled.add(name);
      if (mode === "create" || mode === "declare") emptied.add(name);
    }
    for (const { name } of readsOf(statement)) if (!emptied.has(name)) readEarly.add(name);
  }
  truncateAt(body.length);
  return filled;
}

/** Cuts a round's statements down to the writes that lead to these variables' `holders` and temporary `tables`. */
function cutToWritesOf(body: readonly ParsedStatement[], holders: string[], tables: Set<string>): ParsedStatement[] {
  const needed = new Set([...holders, ...tables]);
  const temporaries = temporariesOf(body);
  // The first round still needs the rows from before the loop, so a table that is made again only gains rows.
  const added = (write: Write): Write[] => {
    if (!tables.has(write.name) || (write.mode !== "create" && write.mode !== "declare")) return [write];
    return write.mode === "declare" ? [] : [{ ...write, mode: "insert", ...(!write.columns && { byName: true }) }];
  };
  const kept: ParsedStatement[] = [];
  for (const statement of body.toReversed()) {
    const writes = (statement.writes ?? []).filter(({ name }) => needed.has(name)).flatMap(added);
    if (writes.length === 0 && !statement.use) continue;
    // It is changed in place, since `Routines.origins` knows a statement by its identity.
    Object.assign(statement, { writes, query: undefined, untraced: undefined, drops: undefined });
    for (const { name } of readsOf(statement)) if (temporaries.has(name)) needed.add(name);
    kept.push(statement);
  }
  return kept.reverse();
}

function rewind(p: Parser, loop: Loop, kept: readonly ParsedStatement[]): void {
  const { block, reading } = p;
  const { counts } = loop;
  const { statements, routines } = reading;
  statements.length = counts.statements;
  for (const statement of kept) statements.push(statement);
  reading.diagnostics.length = counts.diagnostics;
  reading.refusals.length = counts.refusals;
  routines.invoked.length = counts.invoked;
  for (const key of [...routines.results.keys()].slice(counts.results)) routines.results.delete(key);
  reading.repeats?.forget();
  // No arm of this round is the ELSE of one in the last.
  block.arms += 2;
  block.variables.clear();
  for (const [name, variable] of loop.variables) block.variables.set(name, variable);
  block.foreignTemporaries.clear();
  for (const name of loop.foreignTemporaries) block.foreignTemporaries.add(name);
  p.moveTo(loop.bodyAt);
}
