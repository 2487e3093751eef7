import { gapOf } from "../../model/gap.ts";
import type { Write } from "../../model/script.ts";
import { STAR, type TaskPlace } from "../graph.ts";
import { unionByName } from "./positions.ts";
import {
  type Column,
  computedFrom,
  mayHold,
  merged,
  pick,
  type Relation,
  unknownColumn,
  usageOver,
} from "./relation.ts";

/** What a temporary table or view holds after a write. `written` has its columns named for the target's. */
export function afterWrite(before: Relation | undefined, mode: Write["mode"], written: Relation): Relation {
  if (!before) return written;
  const usage = usageOver([before.usage, written.usage]);
  if (mode === "delete") return { columns: before.columns, usage };
  const stars = before.columns.filter((column) => column.star);
  if (stars.length === 0 || written.columns.some((column) => column.star)) {
    return { columns: unionByName([before.columns, written.columns]), usage };
  }
  const columns = [...before.columns];
  for (const column of written.columns) {
    const position = columns.findIndex(({ name }) => name === column.name);
    const earlier = columns[position];
    const picked = stars.filter((star) => mayHold(star, column.name)).map((star) => pick(star, column.name));
    if (earlier) columns[position] = merged(column.name, [earlier, column]);
    else columns.push(merged(column.name, [...picked, column]));
  }
  return { columns, usage };
}

const emptyColumns = (names: readonly string[]): Column[] =>
  names.map((name) => ({ name, origins: [], fingerprint: 0 }));

/** The columns of a temporary table that nothing has filled yet. */
export function declaredColumns(names: readonly string[], generated: Write["generated"], place: TaskPlace): Column[] {
  return emptyColumns(names).map((column) => {
    if (column.name === STAR)
      return unknownColumn(
        STAR,
        gapOf("unknown-columns", "a temporary table takes its shape from columns that are not known"),
      );
    const found = generated?.find(({ name }) => name === column.name);
    return found && !found.computed ? { ...column, origins: computedFrom([], { ...place, text: "IDENTITY" }) } : column;
  });
}

export function afterAlter(
  { columns, usage }: Relation,
  { add = [], drop = [], rename = [] }: NonNullable<Write["alter"]>,
): Relation {
  const renames = new Map(rename);
  const kept = columns
    .filter(({ name }) => !drop.includes(name))
    .map((column) => ({ ...column, name: renames.get(column.name) ?? column.name }));
  return { columns: [...kept, ...emptyColumns(add)], usage };
}

export function namesIfKnown(relation: Relation | undefined): string[] | undefined {
  const names = relation?.columns.map((column) => column.name);
  return names?.length && !names.includes(STAR) ? names : undefined;
}
