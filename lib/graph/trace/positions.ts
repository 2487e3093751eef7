import { at } from "../../model/collections.ts";
import { type Gap, gapOf } from "../../model/gap.ts";
import type { SetOperation } from "../../model/query.ts";
import { STAR } from "../graph.ts";
import { withSharedFields } from "./fields.ts";
import { type Column, doubted, listed, mayHold, merged, originsOf, pick, without } from "./relation.ts";

const isStar = (column: Column): boolean => column.star !== undefined;
const UNKNOWN_POSITION = gapOf(
  "unknown-columns",
  "columns are matched by position after a * whose columns are not known",
);

export type TableName = (table: number) => string;

/** The cause is the tables under the stars, and not those of the columns that the stars displace. */
export function positionDoubt(columns: readonly Column[], nameOf: TableName): Gap {
  const tables = originsOf(columns.filter(isStar)).filter(({ table, column }) => table >= 0 && column === STAR);
  const unlisted = [...new Set(tables.map(({ table }) => nameOf(table)))];
  return unlisted.length > 0 ? { ...UNKNOWN_POSITION, unlisted } : UNKNOWN_POSITION;
}

/** Columns that do not line up, so that the statement is sure to fail. */
export const mismatch = (reason: string): Gap => ({ ...gapOf("unreadable", reason), mismatch: true });

/**
 * Lines columns up with `count` positions. Those before the first unknown `*` keep their places; when `exact` says that
 * the counts agree, so do those after the last. The rest are `unplaced`.
 */
export function align(
  columns: readonly Column[],
  count: number,
  exact: boolean,
): { placed: (Column | undefined)[]; unplaced: Column[] } {
  const firstStar = columns.findIndex(isStar);
  if (firstStar < 0) return { placed: columns.slice(0, count), unplaced: [] };
  const tail = exact ? Math.min(columns.length - 1 - columns.findLastIndex(isStar), Math.max(0, count - firstStar)) : 0;
  const placed = Array.from({ length: count }, (_, index) => {
    if (index < firstStar) return columns[index];
    return index >= count - tail ? columns[columns.length - count + index] : undefined;
  });
  return { placed, unplaced: columns.slice(firstStar, columns.length - tail) };
}

/** What a position holds when any of these columns could have landed on it. */
export function anyOf(name: string, unplaced: readonly Column[], doubt: Gap): Column {
  return doubted(merged(name, unplaced), doubt);
}

/** `t (a, b)` */
export function renamedInOrder(columns: readonly Column[], names: readonly string[], nameOf: TableName): Column[] {
  const visible = listed(columns);
  const { placed, unplaced } = align(visible, names.length, false);
  const named = names.flatMap((name, index) => {
    const column = placed[index];
    if (column) return [{ ...column, name }];
    return unplaced.length > 0 ? [anyOf(name, unplaced, positionDoubt(unplaced, nameOf))] : [];
  });
  return [
    ...named,
    ...(unplaced.length > 0 ? [] : visible.slice(names.length)),
    ...columns.filter((column) => !visible.includes(column)),
  ];
}

export function unionByPosition(branches: readonly (readonly Column[])[], nameOf: TableName): Column[] {
  const first = listed(at(branches, 0));
  const parts = first.map((column) => [column]);
  for (const branch of branches.slice(1)) {
    for (const [index, column] of matching(first, listed(branch), nameOf).entries())
      if (column) parts[index]?.push(column);
  }
  return first.map(({ name, star }, index) => {
    const column = merged(name, withSharedFields(at(parts, index)));
    if (star) column.star = star;
    return column;
  });
}

/** For each column of a union's first branch, what a later branch puts there. */
function matching(first: readonly Column[], branch: readonly Column[], nameOf: TableName): (Column | undefined)[] {
  if (!first.some(isStar)) {
    const { placed, unplaced } = align(branch, first.length, true);
    return first.map(
      ({ name }, index) =>
        placed[index] ?? (unplaced.length > 0 ? anyOf(name, unplaced, positionDoubt(unplaced, nameOf)) : undefined),
    );
  }
  const sameShape =
    first.length === branch.length && first.every((column, index) => isStar(column) === isStar(at(branch, index)));
  if (sameShape) return branch.map((column, index) => (column.star ? likeFirst(column, at(first, index)) : column));
  const lead = first.findIndex(isStar);
  const { placed, unplaced } = align(branch, lead, false);
  const rest = unplaced.length > 0 ? unplaced : branch.slice(lead);
  const doubt = positionDoubt([...first, ...rest], nameOf);
  return first.map(({ name }, index) => placed[index] ?? anyOf(name, rest, doubt));
}

/** Two stars in a union line up by name only if their tables list the same columns in the same order. */
function likeFirst(star: Column, first: Column): Column {
  const sameTables = star.origins.every(({ table }) => first.origins.some((origin) => origin.table === table));
  return sameTables
    ? star
    : doubted(
        star,
        gapOf("unknown-columns", "a UNION of * over tables whose columns are not known is taken to line up by name"),
      );
}

export function unionByName(branches: readonly (readonly Column[])[]): Column[] {
  const parts = new Map<string, Column[]>();
  for (const branch of branches) for (const { name } of listed(branch)) parts.set(name, []);
  for (const branch of branches) {
    const stars = listed(branch).filter(isStar);
    for (const column of listed(branch)) parts.get(column.name)?.push(column);
    if (stars.length === 0) continue;
    const named = new Set(branch.map((column) => column.name));
    for (const [name, columns] of parts) {
      if (named.has(name)) continue;
      const doubt = gapOf("unknown-columns", `a branch of a union by name may or may not have ${name}`);
      for (const star of stars) if (mayHold(star, name)) columns.push(doubted(pick(star, name), doubt));
    }
  }
  return [...parts].map(([name, columns]) =>
    name === STAR ? without(merged(name, columns), []) : merged(name, columns),
  );
}

/** The columns of a union by name that `INNER UNION`, `LEFT UNION` or `ON (a, b)` keep. */
export function kept(
  columns: Column[],
  branches: readonly (readonly Column[])[],
  keeps: SetOperation["keeps"],
): Column[] {
  if (keeps === undefined) return columns;
  if (Array.isArray(keeps)) {
    return keeps.flatMap(
      (name) =>
        columns.find((column) => column.name === name) ??
        columns.filter((column) => mayHold(column, name)).map((star) => pick(star, name)),
    );
  }
  const deciding = (keeps === "first" ? branches.slice(0, 1) : branches).filter((branch) => !branch.some(isStar));
  const names = deciding.map((branch) => new Set(branch.map(({ name }) => name)));
  return columns.filter(({ name }) => names.every((held) => held.has(name)));
}
