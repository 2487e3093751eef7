/** Builders for the few shapes that richer syntax is lowered to. */
import { lastPart } from "../model/names.ts";
import type { Clause, ColumnPath, Output, Projection, Query, Select, Source, TableSource } from "../model/query.ts";
import type { TableMention } from "../model/script.ts";
import { hashOf, mix } from "./fingerprint.ts";

export function selectOf(from: Source[], outputs: Projection[], clauses: Clause[] = []): Select {
  return clauses.length > 0 ? { kind: "select", from, outputs, clauses } : { kind: "select", from, outputs };
}

export function selectAll(source: Source): Select {
  return selectOf([source], [{ star: true, line: source.line }]);
}

export function wholeTable(table: TableMention): Select {
  return selectOf([tableSource(table)], [{ star: true, line: table.line, withHidden: true }]);
}

export function tableSource({ name, line, path }: TableMention): TableSource {
  return path ? { kind: "table", name, line, path } : { kind: "table", name, line };
}

export function querySource(query: Query, line: number): Source {
  return { kind: "query", query, line };
}

export function columnOutput(path: ColumnPath, line: number): Output {
  return { line, refs: [path] };
}

export function constantOutput(name: string, text: string, line: number): Output {
  return { line, refs: [], text, fingerprint: hashOf(text), name };
}

export function addClause(query: Query, clause: Clause): void {
  query.clauses ??= [];
  query.clauses.push(clause);
}

export function addFingerprint(query: Query, fingerprint: number): void {
  query.fingerprint = mix(query.fingerprint ?? 0, fingerprint);
}

/** The name by which a source's columns are qualified. */
export function qualifierOf(source: Source): string | undefined {
  return source.alias ?? (source.kind === "table" ? lastPart(source.name) : undefined);
}

export function nameOf(output: Output): string | undefined {
  return output.name ?? (output.text === undefined ? output.refs[0]?.at(-1) : undefined);
}

/** Whether a table is one that the reader made to hold a value: `@total#3`. */
export const isHolder = (table: string): boolean => /#\d+$/.test(table);
