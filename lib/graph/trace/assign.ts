import type { Write } from "../../model/script.ts";
import { STAR } from "../graph.ts";
import { align, anyOf } from "./positions.ts";
import { type Column, doubted, listed, mayHold, merged, pick } from "./relation.ts";

export type WriteRules = Pick<Write, "mode" | "columns" | "byName" | "widens">;

export interface Assigned {
  /** Each named for the target's column that it fills. */
  columns: Column[];
  /** Why the query does not fit its target. */
  mismatch?: string;
}

/**
 * Says which column of a target each output fills: by the write's column list, else by the target's known columns,
 * else by the query's own names. `fixed` are a static partition's values.
 */
export function assign(
  write: WriteRules,
  query: readonly Column[],
  known: readonly string[] | undefined,
  fixed: readonly Column[],
  spellOut: boolean,
): Assigned {
  const outputs = listed(query);
  const free = (names: readonly string[]): string[] =>
    names.filter((name) => !fixed.some((column) => column.name === name));
  const defines = write.mode === "create" || write.mode === "declare";
  let assigned: Assigned;
  if (write.columns?.length && !write.byName)
    assigned = byPosition(outputs, free(write.columns), defines ? "define" : "list", defines || spellOut);
  else if (known && !write.byName && !defines) assigned = byPosition(outputs, free(known), "table", spellOut);
  else assigned = { columns: known ? byKnownName(outputs, known, !defines) : [...outputs] };
  return { ...assigned, columns: [...assigned.columns, ...fixed] };
}

function byPosition(
  outputs: readonly Column[],
  names: readonly string[],
  given: "define" | "list" | "table",
  spellOut: boolean,
): Assigned {
  const { placed, unplaced } = align(outputs, names.length, given === "list");
  const columns = names.flatMap((name, index): Column[] => {
    const column = placed[index];
    if (column) return [{ name, origins: column.origins, print: column.print }];
    return unplaced.length > 0 && spellOut ? [anyOf(name, unplaced)] : [];
  });
  if (unplaced.length > 0) {
    const loose = unplaced.map((column) => (column.star ? column : anyOf(STAR, [column])));
    return {
      columns: spellOut
        ? columns
        : [
            ...columns,
            { ...merged(STAR, loose), star: { renamed: true, except: new Set(columns.map(({ name }) => name)) } },
          ],
    };
  }
  // A definition may name only its first columns, and some engines fill the rest of a table with defaults.
  if (given === "define") return { columns: [...columns, ...outputs.slice(names.length)] };
  const fits = given === "list" ? outputs.length === names.length : outputs.length <= names.length;
  return fits
    ? { columns }
    : { columns, mismatch: `the query gives ${outputs.length} columns where ${names.length} are written` };
}

/** Where the target's columns are known, an unknown `*` can be spelled out, and fills no others. */
function byKnownName(outputs: readonly Column[], known: readonly string[], keepStarsOut: boolean): Column[] {
  const stars = outputs.filter((column) => column.star);
  if (stars.length === 0) return [...outputs];
  const named = outputs.filter((column) => !column.star);
  const filled = new Set(named.map((column) => column.name));
  const spelled = known.flatMap((name) => {
    const holders = filled.has(name) ? [] : stars.filter((star) => mayHold(star, name)).map((star) => pick(star, name));
    return holders.length > 1
      ? [doubted(merged(name, holders), `column ${name} could come from several tables`)]
      : holders;
  });
  const all = [...named, ...spelled];
  return keepStarsOut ? all : all.sort((a, b) => position(known, a.name) - position(known, b.name));
}

const position = (names: readonly string[], name: string): number =>
  names.includes(name) ? names.indexOf(name) : names.length;
