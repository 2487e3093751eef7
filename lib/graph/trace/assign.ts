import { gapOf } from "../../model/gap.ts";
import type { Write } from "../../model/script.ts";
import { STAR } from "../graph.ts";
import { align, anyOf, positionDoubt, type TableName } from "./positions.ts";
import { type Column, doubted, listed, mayHold, merged, pick } from "./relation.ts";

type WriteRules = Pick<
  Write,
  "mode" | "type" | "columns" | "byName" | "widens" | "dropsExtra" | "lastColumns" | "expandsStar"
>;

interface Assigned {
  /** Each named for the target's column that it fills. */
  columns: Column[];
  /** Why the query does not fit its target. */
  mismatch?: string;
}

/**
 * Says which column of a target each output fills: by its place in the write's column list or in the target, and where
 * neither is known, by its name. `fixed` are a static partition's values.
 */
export function assign(
  write: WriteRules,
  query: readonly Column[],
  known: readonly string[] | undefined,
  fixed: readonly Column[],
  expandsStar: boolean,
  generated: Write["generated"],
  nameOf: TableName,
  fillsAll = false,
): Assigned {
  const outputs = listed(query);
  const free = (names: readonly string[]): string[] =>
    names.filter((name) => !fixed.some((column) => column.name === name));
  const defines = write.mode === "create" || write.mode === "declare";
  let assigned: Assigned;
  const file = write.expandsStar && outputs.length === 1 && outputs[0]?.star ? outputs[0] : undefined;
  if (file && write.columns)
    assigned = {
      columns: write.columns.map((name) => ({ name, origins: file.origins, fingerprint: file.fingerprint })),
    };
  else if (write.columns?.length && !write.byName)
    assigned = byPosition(outputs, free(write.columns), defines ? "define" : "list", defines || expandsStar, nameOf);
  else if (known && !write.byName && !defines) {
    const names = free(known);
    const skips = generated && outputs.length < names.length;
    const filled = skips ? names.filter((name) => !generated.some((column) => column.name === name)) : names;
    assigned = byPosition(outputs, filled, "table", expandsStar, nameOf);
    if (fillsAll && outputs.length < filled.length && !outputs.some(({ star }) => star))
      assigned.mismatch = mismatchOf(outputs, filled);
  } else if (write.lastColumns && !write.byName) assigned = { columns: withLastNames(outputs, write.lastColumns) };
  else assigned = { columns: known ? byKnownName(outputs, known, !defines) : [...outputs] };
  if (write.dropsExtra && known) assigned.columns = assigned.columns.filter(({ name }) => known.includes(name));
  const named = write.type === "VIEW" && !write.byName && !generated ? (write.columns ?? []) : [];
  if (named.length > query.length && !query.some(({ star }) => star)) assigned.mismatch = mismatchOf(query, named);
  for (const column of fixed) assigned.columns.push(column);
  return assigned;
}

const mismatchOf = (outputs: readonly Column[], names: readonly string[]): string =>
  `the query gives ${outputs.length} columns where ${names.length} are written`;

function withLastNames(outputs: readonly Column[], names: readonly string[]): Column[] {
  const first = Math.max(outputs.length - names.length, outputs.findLastIndex((column) => column.star) + 1);
  return outputs.map((column, index) =>
    index < first ? column : { ...column, name: names.at(index - outputs.length) ?? column.name },
  );
}

function byPosition(
  outputs: readonly Column[],
  names: readonly string[],
  given: "define" | "list" | "table",
  expandsStar: boolean,
  nameOf: TableName,
): Assigned {
  const { placed, unplaced } = align(outputs, names.length, given === "list");
  const columns = names.flatMap((name, index): Column[] => {
    const column = placed[index];
    if (column) return [{ name, origins: column.origins, fingerprint: column.fingerprint }];
    return unplaced.length > 0 && expandsStar ? [anyOf(name, unplaced, positionDoubt(unplaced, nameOf))] : [];
  });
  if (unplaced.length > 0) {
    const loose = unplaced.map((column) =>
      column.star ? column : anyOf(STAR, [column], positionDoubt(unplaced, nameOf)),
    );
    return {
      columns: expandsStar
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
  return fits ? { columns } : { columns, mismatch: mismatchOf(outputs, names) };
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
      ? [
          doubted(merged(name, holders), {
            ...gapOf("unknown-columns", `column ${name} could come from several tables`),
            cause: { bareColumn: name },
          }),
        ]
      : holders;
  });
  const all = [...named, ...spelled];
  return keepStarsOut ? all : all.sort((a, b) => position(known, a.name) - position(known, b.name));
}

const position = (names: readonly string[], name: string): number =>
  names.includes(name) ? names.indexOf(name) : names.length;
