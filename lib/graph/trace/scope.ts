import { groupBy } from "../../model/collections.ts";
import { derived } from "../../model/derived.ts";
import { gapOf } from "../../model/gap.ts";
import type { ColumnPath, Output } from "../../model/query.ts";
import { STAR } from "../graph.ts";
import { type Column, doubted, listed, mayHold, merged, pick } from "./relation.ts";

/** One item of a FROM clause. */
export interface ScopeSource {
  /** What qualifies its columns: its alias, or else the table's name as written. */
  name: string;
  aliased: boolean;
  /** What a message calls it, where that is not `name`. */
  label?: string;
  /** Set for a real table. */
  table?: number;
  columns: readonly Column[];
  filterOnly: boolean;
}

export interface Scope {
  sources: ScopeSource[];
  /** `JOIN … USING (id)` makes a bare `id` mean both sides. */
  joined: Map<string, Column> | undefined;
  /** `SELECT a + 1 AS b, b * 2`: the outputs so far, and whether each was made from a column of its own name. */
  aliases: Map<string, { column: Column; shadows: boolean }> | undefined;
  /** All the outputs, once a clause is being resolved. */
  outputs: readonly Column[];
  windows: readonly Output[];
  /** `WHERE EXISTS (SELECT … WHERE x = outer.y)` */
  parent: Scope | undefined;
  /** What is being resolved here now, which decides how an alias ranks. */
  reading: "outputs" | "where" | "grouping" | "sorting";
  lateralAliases: boolean;
}

export interface Resolved {
  /** Several for a whole row. */
  columns: readonly Column[];
  /** Whether it is the column itself, and not a field of it or a whole row. */
  plain: boolean;
  /** The rest of the path, below the column. */
  field: string | undefined;
  /** The known sources lack it, so it was given to one of unknown columns, or to an alias that the engine may refuse. */
  assumed: boolean;
  /** What it means instead if it is not a column, but the table of that name. */
  row: readonly Column[] | undefined;
}

export function resolvedTo(columns: readonly Column[], plain: boolean, field?: string, assumed = false): Resolved {
  return { columns, plain, field, assumed, row: undefined };
}

const INDEX_FROM = 40;
const NO_COLUMNS: readonly Column[] = [];
const indexOf = derived((columns: readonly Column[]) => groupBy(columns, (column) => column.name));

function named(columns: readonly Column[], name: string): readonly Column[] {
  if (columns.length >= INDEX_FROM) return indexOf(columns).get(name) ?? NO_COLUMNS;
  let found = NO_COLUMNS;
  for (let index = 0; index < columns.length; index++) {
    const column = columns[index] as Column;
    if (column.name === name) found = found === NO_COLUMNS ? [column] : [...found, column];
  }
  return found;
}

/** How surely some sources have a column, from least to most. */
const Sureness = { none: 0, lastResort: 1, possible: 2, known: 3 } as const;

/** The columns that a name could mean, of the surest kind that there are any of. */
interface Candidates {
  sureness: number;
  columns: readonly Column[];
  holders: ScopeSource[];
}
const NO_CANDIDATES: Candidates = { sureness: Sureness.none, columns: [], holders: [] };

function offer(found: Candidates, sureness: number, columns: readonly Column[], source: ScopeSource): Candidates {
  if (sureness > found.sureness) return { sureness, columns, holders: [source] };
  found.columns = found.columns.concat(columns);
  found.holders.push(source);
  return found;
}

function candidates(sources: readonly ScopeSource[], name: string, skipFilterOnly = false): Candidates {
  let found = NO_CANDIDATES;
  for (let index = 0; index < sources.length; index++) {
    const source = sources[index] as ScopeSource;
    const columns = skipFilterOnly && source.filterOnly ? NO_COLUMNS : named(source.columns, name);
    if (columns.length > 0) found = offer(found, Sureness.known, columns, source);
  }
  if (found !== NO_CANDIDATES) return found;
  for (let index = 0; index < sources.length; index++) {
    const source = sources[index] as ScopeSource;
    const stars = skipFilterOnly && source.filterOnly ? NO_COLUMNS : named(source.columns, STAR);
    for (let position = 0; position < stars.length; position++) {
      const column = stars[position] as Column;
      const { star } = column;
      const isKnown = (star?.lastResort && star.pattern !== undefined) || star?.includes?.has(name);
      const sureness = isKnown ? Sureness.known : star?.lastResort ? Sureness.lastResort : Sureness.possible;
      if (sureness >= found.sureness && mayHold(column, name))
        found = offer(found, sureness, [pick(column, name)], source);
    }
  }
  return found;
}

const labelOf = ({ label, name, columns }: ScopeSource): string =>
  label || name || (columns[0]?.origins[0]?.via?.text.slice(0, 60) ?? "a subquery");

/** One column, with an edge to each candidate in doubt where they do not all come from the same place. */
function oneOf(name: string, { columns, holders }: Candidates): Column | undefined {
  if (columns.length < 2) return columns[0];
  const all = merged(name, columns);
  if (columns.every((column) => column.origins.length === all.origins.length)) return columns[0];
  const labels = [...new Set(holders.map(labelOf))];
  const reason =
    labels.length > 1
      ? `column ${name} could belong to any of ${labels.join(", ")}`
      : `column ${name} could come from any of the sources of ${labels[0]}`;
  const open = holders.some((holder) => holder.columns.some((column) => column.star));
  // Where every table's columns are known, the database would refuse the name too.
  const gap = gapOf(open ? "unknown-columns" : "unreadable", reason);
  return doubted(all, labels.length > 1 ? { ...gap, cause: { bareColumn: name } } : gap);
}

/** A name among some sources, as for `t.x` or one side of USING. */
export function columnIn(sources: readonly ScopeSource[], name: string): Column | undefined {
  return oneOf(name, candidates(sources, name));
}

/** `sales.orders` ends in `orders`. */
const endsIn = (name: string, parts: string): boolean =>
  name.length > parts.length && name[name.length - parts.length - 1] === "." && name.endsWith(parts);

/** The source that `s.t` means in `s.t.x` or `s.t.*`. */
export function sourceNamed(innermost: Scope, qualifier: string): ScopeSource | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const { sources } = scope;
    let byEnding: ScopeSource | undefined;
    for (let index = 0; index < sources.length; index++) {
      const source = sources[index] as ScopeSource;
      const { name, aliased } = source;
      if (name === qualifier) return source;
      if (!aliased && (endsIn(name, qualifier) || (endsIn(qualifier, name) && name.includes(".")))) byEnding ??= source;
    }
    if (byEnding) return byEnding;
  }
  return undefined;
}

const MAX_QUALIFIERS = 4;

const fieldFrom = (path: ColumnPath, start: number): string | undefined =>
  start === path.length - 1 ? path[start] : path.slice(start).join(".");

/** Returns the source instead where the path names one that lacks the column, and nothing where no source has it. */
export function resolve(scope: Scope, path: ColumnPath): Resolved | { lacking: ScopeSource; name: string } | undefined {
  const head = path[0] ?? "";
  for (let parts = Math.min(path.length - 1, MAX_QUALIFIERS); parts > 0; parts--) {
    const source = sourceNamed(scope, parts === 1 ? head : path.slice(0, parts).join("."));
    const name = path[parts];
    if (!source || name === undefined) continue;
    const column = columnIn([source], name);
    if (column && parts === path.length - 1) return resolvedTo([column], true);
    if (column) return resolvedTo([column], false, fieldFrom(path, parts + 1));
    // `FROM address` with a struct column that is also called `address`.
    const sameName = candidates(scope.sources, head);
    const struct = sameName.sureness === Sureness.known ? oneOf(head, sameName) : undefined;
    return struct ? resolvedTo([struct], false, fieldFrom(path, 1)) : { lacking: source, name };
  }
  const ofBareTable = path.length > 2 ? columnOfBareTable(scope, path) : undefined;
  if (ofBareTable) return resolvedTo([ofBareTable], true);
  const found = resolveBare(scope, head);
  if (!found || path.length === 1) return found;
  return resolvedTo(found.columns, false, found.plain ? fieldFrom(path, 1) : undefined, found.assumed);
}

/** `shop.orders.id`, where FROM says only `orders`. It gives way to a column that is known as `shop`. */
function columnOfBareTable(scope: Scope, path: ColumnPath): Column | undefined {
  const source = sourceNamed(scope, path.at(-2) ?? "");
  if (source?.table === undefined || source.aliased || source.name.includes(".")) return undefined;
  return knownColumn(scope, path[0] ?? "") ? undefined : columnIn([source], path.at(-1) ?? "");
}

/** The column that hides a variable of this name. */
export function knownColumn(innermost: Scope, name: string): Column | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const found = candidates(scope.sources, name, scope.reading === "outputs");
    if (found.sureness === Sureness.known) return scope.joined?.get(name) ?? oneOf(name, found);
  }
  return undefined;
}

const plain = (column: Column | undefined, assumed = false): Resolved | undefined =>
  column && resolvedTo([column], true, undefined, assumed);

function resolveBare(innermost: Scope, name: string): Resolved | undefined {
  /** The fields of an unnested element, which give way to a column known further out. */
  let fields = NO_CANDIDATES;
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const alias = scope.aliases?.get(name);
    if (alias && scope.reading === "sorting") return plain(alias.column);
    const joined = scope.joined?.get(name);
    if (joined) return plain(joined);
    const found = candidates(scope.sources, name, scope.reading === "outputs");
    if (found.holders.length > 1 && !alias && (scope.reading === "grouping" || scope.reading === "sorting")) {
      // In `SELECT a.day FROM a JOIN b … GROUP BY day`, the output settles which is meant.
      const outputs = named(scope.outputs, name);
      if (outputs.length === 1) return plain(outputs[0]);
    }
    if (found.sureness === Sureness.known) {
      if (found.holders.length === 1) return plain(oneOf(name, found));
      if (alias && scope.reading === "grouping") return plain(alias.column);
      // In `FROM t, UNNEST(tags) AS tags`, the element hides the array.
      const element = found.holders.find(
        (source) => source.name === name && source.aliased && source.table === undefined,
      );
      return plain(element ? columnIn([element], name) : oneOf(name, found));
    }
    const isPossible = found.sureness === Sureness.possible;
    if (alias && (!isPossible || (!alias.shadows && scope.reading === "grouping")))
      return plain(alias.column, scope.reading === "where" && !scope.lateralAliases);
    if (alias && !alias.shadows && scope.lateralAliases) {
      const rivals = [...new Set(found.holders.map(labelOf))].join(" or ");
      return plain(
        doubted(
          alias.column,
          gapOf(
            "unknown-columns",
            `${name} is taken to be the alias, but a column of ${rivals} by that name would beat it`,
          ),
        ),
      );
    }
    let row: readonly Column[] | undefined;
    for (const source of scope.sources) {
      if (source.name !== name && !endsIn(source.name, name)) continue;
      row = listed(source.columns);
      if (source.aliased || !isPossible) return resolvedTo(row, false);
    }
    if (isPossible) {
      const all =
        fields === NO_CANDIDATES
          ? found
          : {
              ...found,
              columns: [...fields.columns, ...found.columns],
              holders: [...fields.holders, ...found.holders],
            };
      const column = plain(oneOf(name, all), found.holders.length < scope.sources.length);
      if (column) column.row = row;
      return column;
    }
    if (fields === NO_CANDIDATES) fields = found;
  }
  return plain(oneOf(name, fields));
}
