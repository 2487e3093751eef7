import type { Cte, Query, WithClause } from "../../model/query.ts";
import { constantOutput } from "../lowering.ts";
import { readColumnList } from "../names.ts";
import type { Parser } from "../parser.ts";
import { readChange, startsChange } from "../writes/change.ts";
import { readQuery } from "./query.ts";

export function readWith(p: Parser): WithClause {
  p.expect("with");
  const recursive = p.peek() !== "as" && p.take("recursive");
  const ctes: Cte[] = [];
  do {
    if (p.is("xmlnamespaces") && p.peek() === "(") p.moveTo(p.after(p.at + 1));
    else ctes.push(readCte(p));
  } while (p.take(",") && !p.is("select"));
  return recursive ? { ctes, recursive } : { ctes };
}

function readCte(p: Parser): Cte {
  if (p.isName(1) && p.peek() !== "as" && p.peek() !== "using") p.take("recursive");
  const name = p.name();
  const columns = p.is("(") && p.peek() !== "select" ? readColumnList(p) : undefined;
  if (p.takeAll("using", "key")) p.skipParentheses();
  if (p.takeAll("max", "recursion", "level")) p.next();
  if (!p.is("(")) p.expect("as");
  p.take("not");
  p.take("materialized");
  p.expect("(");
  const query = startsChange(p) ? readChange(p) : readQuery(p);
  p.expect(")");
  const cte: Cte = columns ? { name, columns, query } : { name, query };
  while (p.is("search") || p.is("cycle")) readSearchOrCycle(p, cte);
  return cte;
}

/** `SEARCH DEPTH FIRST BY a SET seq` and `CYCLE a SET looped USING path` add columns that the engine fills. */
function readSearchOrCycle(p: Parser, cte: Cte): void {
  const first = p.at;
  const line = p.line();
  while (!p.is("set") && !p.is("restrict")) p.skip();
  if (p.take("restrict")) return;
  p.next();
  const added = [p.name()];
  if (p.take("to")) p.next(3);
  if (p.take("using")) added.push(p.name());
  const branches: Query[] = cte.query.kind === "set" ? cte.query.branches : [cte.query];
  for (const name of added) {
    cte.columns?.push(name);
    const output = constantOutput(name, p.textFrom(first), line);
    for (const branch of branches) if (branch.kind === "select") branch.outputs.push(output);
  }
}
