import type { Query, Source } from "../../model/query.ts";
import type { Parser } from "../parser.ts";

/** Keeps a query that several writes read as a CTE of the statement, under a name that SQL cannot spell. */
export function hoist(p: Parser, query: Query, line: number): Source {
  p.statement.ctes ??= [];
  const name = `<Source ${p.statement.ctes.length + 1}>`;
  p.statement.ctes.push({ name, query });
  return { kind: "table", name, line };
}

export function shared(p: Parser, source: Source): Source {
  if (source.kind === "table" || source.lateral) return source;
  const { kind: _, query, ...rest } = source;
  return { ...rest, ...hoist(p, query, source.line) };
}
