import { type FieldPath, fieldUnder, joinFields, overlap } from "../../model/fields.ts";
import type { RefUse } from "../../model/query.ts";
import { NONE } from "../graph.ts";
import { altered, copyOf, isIntact, type Origin } from "./origins.ts";
import type { Column } from "./relation.ts";

/** The sources of one field of a value. */
export function originsOfField(origins: readonly Origin[], field: FieldPath): readonly Origin[] {
  if (field === undefined) return origins;
  const found: Origin[] = [];
  for (let index = 0; index < origins.length; index++) {
    const origin = origins[index] as Origin;
    if (!overlap(origin.into, field)) continue;
    const part = copyOf(origin);
    if (isIntact(origin)) part.field = joinFields(origin.field, fieldUnder(field, origin.into));
    part.into = fieldUnder(origin.into, field);
    found.push(part);
  }
  return found;
}

/** A column as one mention in an expression takes it. */
export type Input = Column & { use?: RefUse };

export function takenAs({ name, fingerprint }: Column, origins: readonly Origin[], use: RefUse | undefined): Input {
  return { name, origins, fingerprint, use };
}

/** Structs that meet by position take the first one's names for their fields, so differing names say nothing. */
export function withSharedFields(columns: readonly Column[]): readonly Column[] {
  if (!columns.some(({ origins }) => origins.some(({ into }) => into !== undefined))) return columns;
  const layouts = columns.map(({ origins }) => [...new Set(origins.flatMap(({ into }) => into ?? []))].join());
  if (new Set(layouts.filter(Boolean)).size === 1) return columns;
  return columns.map((column) => ({
    ...column,
    origins: column.origins.flatMap((origin) =>
      !origin.into ? origin : origin.table === NONE ? [] : altered(origin, { into: undefined, intact: false }),
    ),
  }));
}
