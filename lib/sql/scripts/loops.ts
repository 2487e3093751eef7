/** A loop whose body reads a variable or a temporary table before it fills it is read twice, so that the read has a source. */
import type { ParsedStatement } from "../../model/script.ts";
import { readsOf } from "../assemble.ts";
import type { Parser } from "../parser.ts";
import type { Tokens } from "../tokens.ts";
import type { Block } from "./block.ts";
import type { Variable } from "./variables.ts";

/** What the reading held where a loop's body starts. */
export interface Loop {
  tokens: Tokens;
  bodyAt: number;
  /** T-SQL's loop ends with a bare END, while this many BEGINs are open. */
  endsAtOpen: number | undefined;
  variables: Map<string, Variable>;
  foreignTemporaries: string[];
  counts: Record<"statements" | "diagnostics" | "refusals" | "invoked" | "results", number>;
  /** The variables that the body read before it filled them. */
  readEarly: Set<string>;
  /** The variables and temporary tables that earlier rounds have filled for this one. */
  carried: Set<string>;
}

/** With the cursor at the first token of the body. */
export function beginLoop(p: Parser, endsAtOpen?: number, carried = new Set<string>()): void {
  const { block, reading, tokens } = p;
  const { statements, diagnostics, refusals, routines } = reading;
  p.flushStatement();
  block.loops.push({
    tokens,
    bodyAt: p.at,
    endsAtOpen,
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
    carried,
  });
}

export function noteReadInLoops({ loops, variables }: Block, name: string): void {
  const count = variables.get(name)?.holders.length;
  for (const loop of loops) if (loop.variables.get(name)?.holders.length === count) loop.readEarly.add(name);
}

/** At a loop's END. Says whether it moved back to read the body again. */
export function repeatLoop(p: Parser): boolean {
  const { block, reading } = p;
  const loop = block.loops.pop();
  if (loop === undefined) return false;
  const body = reading.statements.slice(loop.counts.statements);
  const variables = filledAfterRead(loop, block);
  const tables = tablesFilledAfterRead(p, body);
  const fresh = [...variables.keys(), ...tables].filter((name) => !loop.carried.has(name));
  if (fresh[0] === undefined) return false;
  if (loop.tokens === p.tokens) reading.loopBudget -= p.at - loop.bodyAt;
  if (loop.tokens !== p.tokens || reading.loopBudget < 0) {
    const reason = `the loops are too long or deep to follow ${fresh[0]} from one round into the next`;
    p.untraced("unreadable", reason, fresh[0]);
    return false;
  }
  const holders = [...variables.values()].flatMap((variable) => variable.holders.map(({ table }) => table));
  rewind(p, loop, whatFills(body, new Set([...holders, ...tables])));
  for (const [name, variable] of variables) block.variables.set(name, variable);
  beginLoop(p, loop.endsAtOpen, new Set([...loop.carried, ...fresh]));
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

function tablesFilledAfterRead({ reading: { temporaries } }: Parser, body: readonly ParsedStatement[]): Set<string> {
  const [read, emptied, filled] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const statement of body) {
    for (const { name, mode, query } of statement.writes ?? []) {
      if (!temporaries?.has(name)) continue;
      if ((mode === "insert" || mode === "update") && read.has(name)) filled.add(name);
      else if (mode === "create" || mode === "declare" || (mode === "delete" && !query)) emptied.add(name);
    }
    for (const { name } of readsOf(statement)) if (!emptied.has(name)) read.add(name);
  }
  return filled;
}

/** Cuts the statements down to the writes that lead to the `needed` temporary tables. */
function whatFills(body: readonly ParsedStatement[], needed: Set<string>): ParsedStatement[] {
  const temporaries = new Set(body.flatMap(({ writes = [] }) => writes.flatMap((w) => (w.temporary ? w.name : []))));
  const kept: ParsedStatement[] = [];
  for (const statement of body.toReversed()) {
    const writes = statement.writes?.filter(({ name }) => needed.has(name));
    if (!writes?.length) continue;
    // The object stays, since its routine is looked up by it.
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
