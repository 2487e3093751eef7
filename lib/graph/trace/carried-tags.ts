import type { GraphTable } from "../graph.ts";
import { altered } from "./origins.ts";
import { type Column, mayHold, pick, without } from "./relation.ts";

/**
 * An ephemeral model or a pipeline's view has no edges, so the tags of its columns ride on their origins, and start at
 * the first real columns that are made from them.
 */
export function withTags(columns: readonly Column[], { columnTags }: GraphTable): readonly Column[] {
  if (!columnTags) return columns;
  const unlisted = Object.keys(columnTags).filter((name) => !columns.some((column) => column.name === name));
  const spelledOut = columns.flatMap((column) => {
    const held = unlisted.filter((name) => mayHold(column, name));
    return held.length > 0 ? [without(column, held), ...held.map((name) => pick(column, name))] : column;
  });
  const tagsOf = new Map(Object.entries(columnTags));
  return spelledOut.map((column) => {
    const tags = tagsOf.get(column.name);
    if (!tags) return column;
    return {
      ...column,
      origins: column.origins.map((origin) => altered(origin, { tags: [...(origin.tags ?? []), ...tags] })),
    };
  });
}
