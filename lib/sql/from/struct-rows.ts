import type { Query, QuerySource } from "../../model/query.ts";
import { selectOf } from "../lowering.ts";
import type { Parser } from "../parser.ts";
import { readOutputs } from "../queries/outputs.ts";

/** `UNNEST([STRUCT(a AS x), STRUCT(b)])` and `inline(array(struct(a), struct(b)))` spell rows out, as VALUES does. */
export function readStructRows(p: Parser): QuerySource | undefined {
  const opening = p.is("unnest") && p.peek(2) === "[" ? 3 : p.is("inline") && p.peek(2) === "array" ? 4 : 0;
  if (opening === 0 || p.peek(opening) !== "struct" || !holdsOnlyRows(p, p.at + opening)) return undefined;
  const line = p.line();
  const mark = p.enter();
  const branches: Query[] = [];
  p.next(opening);
  do {
    p.take("struct");
    p.expect("(");
    branches.push(selectOf([], readOutputs(p)));
    p.expect(")");
  } while (p.take(","));
  p.next(2);
  p.leave(mark);
  return { kind: "query", query: { kind: "set", branches }, line, lateral: true };
}

function holdsOnlyRows(p: Parser, first: number): boolean {
  let at = first - 1;
  do {
    at += p.wordAt(at + 1) === "struct" ? 2 : 1;
    if (p.wordAt(at) !== "(" || /^(?:select|with|\))$/.test(p.wordAt(at + 1))) return false;
    at = p.after(at);
  } while (p.wordAt(at) === ",");
  // WITH OFFSET, before or after an alias, adds a column.
  return at + 2 === p.after(p.at + 1) && !p.tokens.words.slice(at + 2, at + 5).includes("with");
}
