/** Values that a table makes itself, with no statement that writes them. */
import type { Output } from "../../model/query.ts";
import type { TableMention, Write } from "../../model/script.ts";
import { Unreadable } from "../cursor.ts";
import { readOutput } from "../expressions/expression.ts";
import { selectOf, wholeTable } from "../lowering.ts";
import { mentionOf, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { Kind } from "../tokens.ts";
import { targetOf, targetSource } from "../writes/target.ts";

/** The expression of a computed column, which starts at the token `at`. The cursor stays where it is. */
export function readComputedValue(p: Parser, name: string, at: number): Output[] {
  const { at: resume, depth, queryDepth } = p;
  p.moveTo(p.wordAt(at) === "(" && p.tokens.kinds[p.after(at)] !== Kind.Operator ? at + 1 : at);
  p.queryDepth++;
  try {
    return [{ ...readOutput(p), name }];
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    p.untraced("unreadable", `the expression of the computed column ${name} could not be read: ${error.message}`);
    return [];
  } finally {
    Object.assign(p, { depth, queryDepth });
    p.moveTo(resume);
  }
}

/** The edges from a table's columns to those that it computes from them. */
export function computingWrite(p: Parser, table: TableMention, computed: Output[], temporary = false): Write {
  const target = targetOf(p, mentionOf(table), temporary ? "update" : "alter", temporary);
  return { ...target, byName: true, query: selectOf([targetSource(table, undefined)], computed) };
}

/** A lasting table computes them once and for all, and a temporary one after each statement that changes it. */
export function noteComputed(p: Parser, table: TableMention, computed: Output[]): void {
  const temporary = p.reading.temporaries?.get(table.name);
  if (computed.length === 0) return;
  if (temporary) temporary.computed = [...(temporary.computed ?? []), ...computed];
  else p.followUps.push(computingWrite(p, table, computed));
}

/** T-SQL's `HISTORY_TABLE = h` and Db2's `USE HISTORY TABLE h`, anywhere from the token `first` up to the cursor. */
export function noteHistoryTable(p: Parser, table: TableMention, first: number): void {
  const end = p.at;
  for (let at = first; at < end; at++) {
    const word = p.wordAt(at);
    if (word === "history_table" ? p.wordAt(at + 1) !== "=" : word !== "history" || p.wordAt(at - 1) !== "use")
      continue;
    p.moveTo(at + 2);
    const query = wholeTable(mentionOf(table));
    p.followUps.push({ ...targetOf(p, readTableName(p), "insert"), byName: true, dropsExtra: true, query });
    p.moveTo(end);
  }
}
