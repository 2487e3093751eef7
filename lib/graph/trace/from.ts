import { gapOf } from "../../model/gap.ts";
import { addHashes } from "../../model/hash.ts";
import type { Source } from "../../model/query.ts";
import type { TraceContext } from "./context.ts";
import { type Column, listed, mayHold, merged, type Usage, unknownColumn, without } from "./relation.ts";
import { columnIn, type Scope, type ScopeSource } from "./scope.ts";

/**
 * Adds a source to a scope, and returns what `*` lists after the join. `visible` is what it listed before.
 * USING and NATURAL put the shared columns first, once.
 */
export function join(
  scope: Pick<Scope, "sources" | "joined">,
  usage: Usage,
  visible: Column[],
  source: Source,
  right: ScopeSource,
  context: TraceContext,
): Column[] {
  const added = right.filterOnly ? [] : listed(right.columns);
  const shared = source.natural ? sharedNames(visible, right, source.line, context) : (source.using ?? []);
  const keys = shared.map((name) => {
    const side = (column: Column | undefined, table?: number): Column =>
      column ?? unknownColumn(name, context.missing(name, table, source.line));
    const earlier = scope.joined?.get(name);
    const left = side(earlier ?? columnIn(scope.sources, name));
    const own = side(columnIn([right], name), right.table);
    const both = merged(name, [left, own]);
    usage.indirect.push({ origins: (earlier ? own : both).origins, use: "join", place: context.place(source.line) });
    usage.fingerprint = addHashes(usage.fingerprint, both.fingerprint);
    scope.joined ??= new Map();
    scope.joined.set(name, right.filterOnly ? left : both);
    return both;
  });
  scope.sources.push(right);
  if (keys.length === 0 || right.filterOnly) {
    for (let index = 0; index < added.length; index++) visible.push(added[index] as Column);
    return visible;
  }
  const others = [...visible, ...added].filter((column) => !shared.includes(column.name));
  return [
    ...keys,
    ...others.map((column) => (shared.some((name) => mayHold(column, name)) ? without(column, shared) : column)),
  ];
}

function sharedNames(left: readonly Column[], right: ScopeSource, line: number, context: TraceContext): string[] {
  if ([...left, ...listed(right.columns)].some((column) => column.star)) {
    context.untraced(gapOf("unknown-columns", "NATURAL JOIN of a table whose columns are not known"), line);
  }
  const names = new Set(right.columns.map((column) => column.name));
  return [...new Set(left.filter((column) => !column.star && names.has(column.name)).map((column) => column.name))];
}
