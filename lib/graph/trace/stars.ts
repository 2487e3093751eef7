import type { Star } from "../../model/query.ts";
import type { ColumnPattern } from "./column-pattern.ts";
import { type Column, mayHold, pick, without } from "./relation.ts";

/** Applies a star's pattern, EXCEPT, REPLACE and RENAME. `replacements` are its REPLACE items, already traced. */
export function modified(
  columns: readonly Column[],
  star: Star,
  pattern: ColumnPattern | undefined,
  except: readonly string[],
  replacements: readonly Column[],
): readonly Column[] {
  if (!pattern && except.length + replacements.length === 0 && !star.rename?.length) return columns;
  const renames = new Map(star.rename);
  const dropped = new Set(except);
  const replaced = new Map(replacements.map((column) => [column.name, column]));
  const present = new Set(columns.map((column) => column.name));
  const result: Column[] = [];
  const add = (column: Column): void => {
    const source = replaced.get(column.name) ?? column;
    const name = renames.get(column.name) ?? column.name;
    result.push(name === source.name ? source : { ...source, name });
  };
  for (const column of columns) {
    if (!column.star) {
      if (!dropped.has(column.name) && (pattern?.test(column.name) ?? true)) add(column);
      continue;
    }
    const hidden = [...new Set([...replaced.keys(), ...renames.keys()])].filter(
      (name) => !present.has(name) && mayHold(column, name),
    );
    const rest = without(column, [...dropped, ...hidden]);
    result.push(pattern ? { ...rest, star: { ...rest.star, pattern } } : rest);
    for (const name of hidden) {
      add(pick(column, name));
      if (replaced.has(name)) present.add(name);
    }
  }
  // As with a DataFrame's withColumn, what replaces nothing is added.
  return [...result, ...replacements.filter((column) => !present.has(column.name))];
}
