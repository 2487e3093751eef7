import { groupBy } from "../../model/collections.ts";
import type { ColumnPath, Output } from "../../model/query.ts";
import { STAR } from "../graph.ts";
import { type Column, doubted, listed, mayHold, merged, pick } from "./relation.ts";

/** One item of a FROM clause. */
export interface ScopeSource {
  /** What qualifies its columns: its alias, or else the table's name as written. */
  name: string;
  aliased: boolean;
  /** Set for a real table. */
  table?: number;
  columns: readonly Column[];
  filterOnly: boolean;
}

export interface Scope {
  sources: ScopeSource[];
  /** `JOIN … USING (id)` makes a bare `id` mean both sides. */
  joined: Map<string, Column>;
  /** `SELECT a + 1 AS b, b * 2`: the outputs so far, and whether each was made from a column of its own name. */
  aliases: Map<string, { column: Column; shadows: boolean }>;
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
  /** It was given to a source of unknown columns because the known ones lack it. */
  assumed?: boolean;
}

const INDEX_FROM = 24;
const indexes = new WeakMap<readonly Column[], Map<string, Column[]>>();
const NO_COLUMNS: readonly Column[] = [];

function named(columns: readonly Column[], name: string): readonly Column[] {
  if (columns.length < INDEX_FROM) {
    let found = NO_COLUMNS;
    for (const column of columns) if (column.name === name) found = [...found, column];
    return found;
  }
  let index = indexes.get(columns);
  if (!index) {
    index = groupBy(columns, (column) => column.name);
    indexes.set(columns, index);
  }
  return index.get(name) ?? NO_COLUMNS;
}

interface Candidates {
  known: Column[];
  possible: Column[];
  lastResort: Column[];
  /** The sources that the known ones, or else the possible ones, are in. */
  holders: string[];
}

function candidates(sources: readonly ScopeSource[], name: string, skipFilterOnly = false): Candidates {
  const found: Candidates = { known: [], possible: [], lastResort: [], holders: [] };
  for (const source of sources) {
    if (skipFilterOnly && source.filterOnly) continue;
    for (const column of named(source.columns, name)) {
      found.known.push(column);
      found.holders.push(source.name);
    }
  }
  if (found.known.length > 0) return found;
  for (const source of sources) {
    if (skipFilterOnly && source.filterOnly) continue;
    for (const star of named(source.columns, STAR)) {
      if (!mayHold(star, name)) continue;
      if (star.star?.lastResort) found.lastResort.push(pick(star, name));
      else {
        (star.star?.includes?.has(name) ? found.known : found.possible).push(pick(star, name));
        found.holders.push(source.name);
      }
    }
  }
  return found;
}

/** One column, with an edge to each candidate in doubt where they do not all come from the same place. */
function oneOf(name: string, columns: readonly Column[], holders: readonly string[]): Column | undefined {
  const [first] = columns;
  if (!first || columns.length === 1) return first;
  const all = merged(name, columns);
  if (columns.every((column) => column.origins.length === all.origins.length)) return first;
  const sources = [...new Set(holders)].filter(Boolean);
  const where = sources.length > 1 ? `could belong to any of ${sources.join(", ")}` : "could come from several tables";
  return doubted(all, `column ${name} ${where}`);
}

/** A name among some sources, as for `t.x` or one side of USING. */
export function columnIn(sources: readonly ScopeSource[], name: string): Column | undefined {
  const { known, possible, lastResort, holders } = candidates(sources, name);
  return oneOf(name, [known, possible, lastResort].find((list) => list.length > 0) ?? [], holders);
}

/** The source that `s.t` means in `s.t.x` or `s.t.*`. */
export function sourceNamed(innermost: Scope, qualifier: string): ScopeSource | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const source =
      scope.sources.find(({ name }) => name === qualifier) ??
      scope.sources.find(
        ({ name, aliased }) =>
          !aliased && (name.endsWith(`.${qualifier}`) || (name.includes(".") && qualifier.endsWith(`.${name}`))),
      );
    if (source) return source;
  }
  return undefined;
}

const MOST_QUALIFIERS = 4;

/** Returns the source instead where the path names one that lacks the column, and nothing where no source has it. */
export function resolve(scope: Scope, path: ColumnPath): Resolved | { lacking: ScopeSource; name: string } | undefined {
  const [head = ""] = path;
  for (let parts = Math.min(path.length - 1, MOST_QUALIFIERS); parts > 0; parts--) {
    const source = sourceNamed(scope, parts === 1 ? head : path.slice(0, parts).join("."));
    const name = path[parts];
    if (!source || name === undefined) continue;
    const column = columnIn([source], name);
    if (column) return { columns: [column], plain: parts === path.length - 1 };
    // `FROM address` with a struct column that is also called `address`.
    const struct = oneOf(head, candidates(scope.sources, head).known, []);
    return struct ? { columns: [struct], plain: false } : { lacking: source, name };
  }
  const found = resolveBare(scope, head);
  return found && path.length > 1 ? { ...found, plain: false } : found;
}

function resolveBare(innermost: Scope, name: string): Resolved | undefined {
  const plain = (column: Column | undefined): Resolved | undefined => column && { columns: [column], plain: true };
  const fields: Column[] = [];
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const alias = scope.aliases.get(name);
    if (alias && scope.reading === "sorting") return plain(alias.column);
    const joined = scope.joined.get(name);
    if (joined) return plain(joined);
    const { known, possible, lastResort, holders } = candidates(scope.sources, name, scope.reading === "outputs");
    if (known.length > 0) return plain(oneOf(name, known, holders));
    if (alias && possible.length === 0) return plain(alias.column);
    if (alias && !alias.shadows && scope.reading === "grouping") return plain(alias.column);
    if (alias && !alias.shadows && scope.lateralAliases) {
      return plain(
        doubted(
          alias.column,
          `${name} is taken to be the alias, but a column of ${holders.join(" or ")} by that name would beat it`,
        ),
      );
    }
    const row = scope.sources.find((source) => source.name === name || source.name.endsWith(`.${name}`));
    if (row && (row.aliased || possible.length === 0)) return { columns: listed(row.columns), plain: false };
    const column = possible.length > 0 ? oneOf(name, [...fields, ...possible], holders) : undefined;
    if (column) return { columns: [column], plain: true, assumed: holders.length < scope.sources.length };
    if (fields.length === 0) fields.push(...lastResort);
  }
  return plain(oneOf(name, fields, []));
}
