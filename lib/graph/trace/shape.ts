import type { Write } from "../../model/script.ts";
import { fieldsOfTypeText, pathsBelow, underColumn } from "../../model/struct-types.ts";
import { STAR } from "../graph.ts";

/** What a reader can know of a table's columns. */
export interface Shape {
  /** In order, with STAR where unlisted columns stand. Absent until something defines the table. */
  names?: readonly string[];
  /** The names that its STAR cannot hold. */
  except?: readonly string[];
  /** The names were listed, and do not come from a query. */
  declared?: boolean;
  generated?: Write["generated"];
  /** Those of its struct columns whose types are known, as in `Write`. */
  fields?: readonly string[];
}

export type ShapeChange =
  /** By options or a project's files. `described` are columns that they tell of, and which may not be all. */
  | {
      mode: "given";
      names?: readonly string[];
      described?: readonly string[];
      overrides?: true;
      /** From an export of the warehouse's columns. */
      spellings?: readonly string[];
      types?: readonly string[];
    }
  | { mode: "declare"; names: readonly string[]; generated?: Write["generated"]; fields?: string[] }
  /** With `widens`, it adds to the columns that other queries gave. */
  | { mode: "create"; names: readonly string[]; except?: readonly string[]; widens?: true; fields?: string[] }
  | ({ mode: "alter"; fields?: string[] } & NonNullable<Write["alter"]>);

export const NO_SHAPE: Shape = {};

export const isComplete = ({ names }: Shape): boolean => names !== undefined && !names.includes(STAR);

function distinct(names: readonly string[]): readonly string[] {
  const set = new Set(names);
  return set.size === names.length ? names : [...set];
}

function fieldsAfter({ fields = [] }: Shape, change: ShapeChange): readonly string[] {
  if (change.mode === "given")
    return change.types?.flatMap((type, at) => underColumn(change.names?.[at] ?? "", fieldsOfTypeText(type))) ?? [];
  // Flows into one table may each give it other fields.
  if (change.mode !== "alter") return change.mode === "create" && change.widens ? [] : (change.fields ?? []);
  const { drop = [], retype = [], rename = [], fields: added = [] } = change;
  const renames = new Map(rename);
  const kept = fields.flatMap((path) => {
    const column = path.slice(0, path.indexOf("."));
    const isGone = [drop, retype].some((names) => names.includes(column)) || pathsBelow(added, column).length > 0;
    return isGone ? [] : (renames.get(column) ?? column) + path.slice(column.length);
  });
  return [...kept, ...added];
}

export function changed(shape: Shape, change: ShapeChange): Shape {
  const after = withNames(shape, change);
  if (after === shape) return shape;
  const fields = fieldsAfter(shape, change);
  return fields.length > 0 || after.fields ? { ...after, fields } : after;
}

function withNames(shape: Shape, change: ShapeChange): Shape {
  const { generated } = shape;
  if (change.mode === "alter") {
    const { add = [], drop = [], rename = [] } = change;
    const renames = new Map(rename);
    const kept = (shape.names ?? [STAR]).filter((name) => !drop.includes(name));
    return { ...shape, names: distinct([...kept.map((name) => renames.get(name) ?? name), ...add]) };
  }
  if (!change.names?.length) return shape;
  const names = distinct(change.names);
  if (change.mode !== "create")
    return { names, declared: true, generated: (change.mode === "declare" && change.generated) || generated };
  const { except, widens } = change;
  if (widens && shape.declared) return shape;
  if (!widens || !shape.names) return { names, except, generated };
  const lackedByAll = isComplete(shape)
    ? except
    : shape.except?.filter((name) => !names.includes(STAR) || except?.includes(name));
  return { names: distinct([...shape.names, ...names]), except: lackedByAll, generated };
}

/** Across files, a table is listed, then declared, then built, then altered. */
const rankOf = (change: ShapeChange): number =>
  change.mode === "given" ? Number(change.overrides ?? false) : { declare: 2, create: 3, alter: 4 }[change.mode];

/**
 * Puts the changes that several units make to one table in order: by rank, and then as the units come. One unit's own
 * changes keep their order.
 */
export function inShapeOrder(byUnit: readonly (readonly ShapeChange[])[]): readonly ShapeChange[] {
  if (byUnit.length < 2) return byUnit[0] ?? [];
  const ranked = byUnit.flatMap((changes) => {
    let rank = 0;
    return changes.map((change) => {
      rank = Math.max(rank, rankOf(change));
      return { change, rank };
    });
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ change }) => change);
}
