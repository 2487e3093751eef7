import { addHashes, hashText, mix } from "../../model/hash.ts";
import type { Cte, Opaque, Query, Select, SetOperation, Source, WithClause } from "../../model/query.ts";
import { STAR } from "../graph.ts";
import type { TraceContext } from "./context.ts";
import { join } from "./from.ts";
import { kept, mismatch, renamedInOrder, unionByName, unionByPosition } from "./positions.ts";
import { type Column, newUsage, type Relation, type Usage, unknownColumn } from "./relation.ts";
import type { Scope, ScopeSource } from "./scope.ts";
import { type Frame, traceClause, traceOutputs } from "./select.ts";

/** What a query can see from where it stands. */
interface Surroundings {
  context: TraceContext;
  cte(name: string): Relation | undefined;
  scope: Scope | undefined;
}

const within = (scope: Scope, { context, cte }: Surroundings): Surroundings => ({ context, scope, cte });

export function traceQuery(query: Query, outside: Surroundings): Relation {
  const around = withCtes(query, outside);
  if (query.kind === "select") return traceSelect(query, around);
  return query.kind === "set" ? traceSet(query, around) : traceOpaque(query, around);
}

/** Traces each CTE once, in order, so that a long chain of them takes no stack. */
export function withCtes({ ctes, recursive }: WithClause, outside: Surroundings): Surroundings {
  if (!ctes) return outside;
  const traced = new Map<string, Relation>();
  const waiting = new Map<string, Cte>();
  for (const cte of ctes) waiting.set(cte.name, cte);
  const trace = (cte: Cte): Relation => {
    waiting.delete(cte.name);
    const remember = (relation: Relation): void => void traced.set(cte.name, relation);
    const relation = cte.recursive ? traceRecursive(cte, around, remember) : traceCte(cte, cte.query, around);
    remember(relation);
    return relation;
  };
  const around: Surroundings = {
    context: outside.context,
    scope: outside.scope,
    cte(name) {
      const found = traced.get(name) ?? (recursive && waiting.has(name) ? undefined : outside.cte(name));
      const later = found ? undefined : waiting.get(name);
      return later ? trace(later) : found;
    },
  };
  for (const cte of ctes) if (waiting.has(cte.name) || !traced.has(cte.name)) trace(cte);
  return around;
}

function traceCte(cte: Cte, query: Query, around: Surroundings): Relation {
  const { columns, usage } = traceQuery(query, around);
  const named = cte.columns?.length ?? 0;
  if (named > columns.length && !columns.some(({ star }) => star))
    around.context.untraced(
      mismatch(`${cte.name} names ${named} columns, and its query gives ${columns.length}`),
      firstLine(query),
    );
  return { columns: cte.columns ? renamedInOrder(columns, cte.columns, around.context.tableName) : columns, usage };
}

/** Starts from the anchor, and feeds each result back in until no column gains a source. */
function traceRecursive(cte: Cte, around: Surroundings, assume: (relation: Relation) => void): Relation {
  assume({ columns: [{ name: STAR, origins: [], fingerprint: 0, star: {} }], usage: newUsage() });
  const { query } = cte;
  const anchor: Query = query.kind === "set" ? { ...query, branches: query.branches.slice(0, 1), clauses: [] } : query;
  let relation = traceCte(cte, anchor, around);
  for (let round = 0, before: number | undefined; round <= relation.columns.length + 1; round++) {
    assume(relation);
    relation = traceCte(cte, query, around);
    const sources = sourcesHash(relation.columns);
    if (sources === before) break;
    before = sources;
  }
  return relation;
}

function sourcesHash(columns: readonly Column[]): number {
  let hash = 0;
  for (const [position, { origins }] of columns.entries()) {
    for (const { table, column } of origins) hash = addHashes(hash, mix(mix(position, table), hashText(column)));
  }
  return hash;
}

function newScope({ scope, context }: Surroundings, windows: Scope["windows"] = []): Scope {
  return {
    sources: [],
    joined: undefined,
    aliases: undefined,
    outputs: [],
    windows,
    parent: scope,
    reading: "where",
    lateralAliases: context.lateralAliases,
  };
}

function newFrame(around: Surroundings, scope: Scope, usage: Usage, visible: readonly Column[]): Frame {
  const subquery = (query: Query): Relation => {
    const relation = traceQuery(query, within(scope, around));
    usage.inputs.push(relation.usage);
    return relation;
  };
  return { context: around.context, scope, usage, visible, subquery };
}

/** A FROM-less select, in which to trace an expression that stands alone. */
export function emptyFrame(around: Surroundings): Frame {
  return newFrame(around, newScope(around), newUsage(), []);
}

/** A bare name is looked for in every source, so the work of a FROM clause grows with the square of its length. */
const MAX_SOURCES = 1000;

function readFrom(from: readonly Source[], scope: Scope, usage: Usage, around: Surroundings): Column[] {
  if (from.length > MAX_SOURCES)
    throw new RangeError(`a FROM clause has more than ${MAX_SOURCES.toLocaleString("en")} sources`);
  let visible: Column[] = [];
  let earlier: Column[] | undefined;
  let chain: Pick<Scope, "sources" | "joined"> = scope;
  for (const source of from) {
    const right = readSource(source, scope, usage, around);
    if (source.apart && !source.using && !source.natural) {
      earlier = earlier ? earlier.concat(visible) : visible;
      visible = [];
      chain = { sources: [], joined: undefined };
    }
    visible = join(chain, usage, visible, source, right, around.context);
    if (chain === scope) continue;
    scope.sources.push(right);
    if (!chain.joined) continue;
    scope.joined ??= new Map();
    for (const [name, column] of chain.joined) scope.joined.set(name, column);
  }
  return earlier ? earlier.concat(visible) : visible;
}

function readSource(source: Source, scope: Scope, usage: Usage, around: Surroundings): ScopeSource {
  let relation: Relation | undefined;
  let table: number | undefined;
  let label: string | undefined;
  if (source.kind === "query") relation = traceQuery(source.query, source.lateral ? within(scope, around) : around);
  else {
    relation = source.cte ? around.cte(source.name) : undefined;
    if (!relation)
      ({ relation, index: table, label } = around.context.table(source.name, source.line, source.target === true));
  }
  usage.inputs.push(relation.usage);
  around.context.spend(relation.columns.length);
  return {
    name: source.alias ?? (source.kind === "table" ? source.name : ""),
    aliased: source.alias !== undefined,
    label,
    table: source.columns ? undefined : table,
    columns: source.columns
      ? renamedInOrder(relation.columns, source.columns, around.context.tableName)
      : relation.columns,
    filterOnly: source.filterOnly === true,
  };
}

function traceSelect(select: Select, around: Surroundings): Relation {
  const scope = newScope(around, select.windows);
  const usage = newUsage(select.fingerprint);
  const frame = newFrame(around, scope, usage, readFrom(select.from, scope, usage, around));
  scope.reading = "outputs";
  const columns = traceOutputs(frame, select.outputs);
  for (const clause of select.clauses ?? []) traceClause(frame, clause, columns);
  if (select.distinct) around.context.named(columns);
  return { columns, usage };
}

function traceSet(set: SetOperation, around: Surroundings): Relation {
  const usage = newUsage(set.fingerprint);
  const branches = set.branches.map((branch) => {
    const relation = traceQuery(branch, around);
    usage.inputs.push(relation.usage);
    // Rows are compared whole, or must line up, even where only some columns are passed on.
    if (set.branches.length > 1) around.context.named(relation.columns);
    return relation.columns;
  });
  const columns =
    set.byName || branches.length === 0
      ? kept(unionByName(branches), branches, set.keeps)
      : unionByPosition(branches, around.context.tableName);
  const misfit = misfitOf(
    set,
    branches.filter((branch) => !branch.some((column) => column.star)),
  );
  if (misfit) around.context.untraced(mismatch(misfit), firstLine(set));
  if (set.clauses?.length) {
    const scope = newScope(around);
    scope.sources.push({ name: "", aliased: true, columns, filterOnly: false });
    const frame = newFrame(around, scope, usage, columns);
    // Some engines let ORDER BY after a union keep the qualifiers of its first branch.
    for (const clause of set.clauses)
      traceClause(
        frame,
        {
          ...clause,
          refs: clause.refs.map((ref) => (columns.some(({ name }) => name === ref[0]) ? ref : ref.slice(-1))),
        },
        columns,
      );
  }
  return { columns, usage };
}

/** Why the branches whose columns are all known cannot be put together. */
function misfitOf({ byName, strict }: SetOperation, branches: readonly (readonly Column[])[]): string | undefined {
  if (!byName) {
    const widths = new Set(branches.map((branch) => branch.length));
    return widths.size > 1 ? `the branches of a set operation give ${[...widths].join(" and ")} columns` : undefined;
  }
  const names = strict ? branches.map((branch) => new Set(branch.map(({ name }) => name))) : [];
  const odd = names.flatMap((own) => [...own]).find((name) => names.some((other) => !other.has(name)));
  return odd === undefined ? undefined : `only one side of a union by name has the column ${odd}`;
}

function traceOpaque({ from, gap, line, fingerprint }: Opaque, around: Surroundings): Relation {
  const usage = newUsage(fingerprint);
  readFrom(from, newScope(around), usage, around);
  around.context.untraced(gap, line);
  return { columns: [unknownColumn(STAR, gap)], usage };
}

function firstLine(query: Query | undefined): number {
  if (query?.kind === "set") return firstLine(query.branches[0]);
  return (query?.kind === "select" ? query.outputs[0]?.line : query?.line) ?? 1;
}
