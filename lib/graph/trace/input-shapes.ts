import { computationOf } from "../../engine/journal.ts";
import type { Ask, Entry, Topic } from "../../engine/topic.ts";
import { append } from "../../model/collections.ts";
import { STAR } from "../graph.ts";
import { isTransientKey } from "../link/table-keys.ts";
import { GROUPS, type TableKey, Use } from "../link/topics.ts";
import { changed, inShapeOrder, isComplete, NO_SHAPE, type ShapeChange } from "./shape.ts";
import type { InputShape } from "./shapes.ts";
import type { SharedRelation } from "./shared-relation.ts";
import { DECLARED, DEFINED, FILLED, LISTED, type NumberedChange, RELATIONS } from "./topics.ts";

/** Whose traced facts count: a unit must not see those that depend on its own, or a column could keep itself alive. */
export type Visible = (unit: string) => boolean;

/** A trace's key is its unit. */
const unitOf = ({ owner }: Entry<unknown>): string => computationOf(owner)[1];

export function outsideGroup(ask: Ask, unit: string): Visible {
  const leader = ask.first(GROUPS, unit)?.leader;
  return (other) => other !== unit && (leader === undefined || ask.first(GROUPS, other)?.leader !== leader);
}

export function shapeTopics(key: TableKey, needs: number): Topic<unknown>[] {
  if (needs === 0) return [];
  if (isTransientKey(key)) return [RELATIONS];
  return needs & Use.create ? [LISTED, DEFINED] : needs & Use.declare ? [LISTED, DECLARED] : [LISTED];
}

/** What other units do to a real table, as far as `needs` asks. `own` is where this unit's first change to it ranks. */
export function inputShape(
  ask: Ask,
  key: TableKey,
  needs: number,
  isVisible: Visible,
  own?: { unit: string; mode: ShapeChange["mode"] },
): InputShape {
  const lists: ShapeChange[][] = [];
  const byUnit = new Map<string, NumberedChange[]>();
  const includes: string[] = [];
  for (const topic of shapeTopics(key, needs) as Topic<NumberedChange>[]) {
    for (const entry of ask.entries(topic, key)) {
      for (const change of entry.values) {
        if (change.mode === "given") {
          lists.push([change]);
          for (const name of change.described ?? []) includes.push(name);
        } else if ((change.mode !== "alter" || needs & Use.alter) && isVisible(unitOf(entry))) {
          append(byUnit, unitOf(entry), change);
        }
      }
    }
  }
  // It changes nothing, and only marks the place of this unit's own changes.
  const marker = own && ({ mode: own.mode, names: [] } as ShapeChange);
  if (own && marker) byUnit.set(own.unit, [marker]);
  for (const unit of byUnit.size > 0 ? [...byUnit.keys()].sort() : [])
    lists.push((byUnit.get(unit) ?? []).sort((a, b) => (a.position ?? 0) - (b.position ?? 0)));
  const changes = inShapeOrder(lists);
  const split = marker ? changes.indexOf(marker) : changes.length;
  const shape = changes.slice(0, split).reduce(changed, NO_SHAPE);
  const later = changes.slice(split + 1);
  if (needs & Use.fill && byUnit.size === 0 && !isComplete(shape)) {
    for (const entry of ask.entries(FILLED, key)) if (isVisible(unitOf(entry))) includes.push(...entry.values.flat());
  }
  return { shape, later, includes };
}

export function inputRelations(ask: Ask, key: TableKey, isVisible: Visible): SharedRelation[] {
  return ask.entries(RELATIONS, key).flatMap((entry) => (isVisible(unitOf(entry)) ? entry.values : []));
}

/** All of a table's columns as a template in `unit` can know them, which is without what that unit itself makes. */
export function knownColumns(ask: Ask, unit: string, key: TableKey): readonly string[] | undefined {
  const isVisible = outsideGroup(ask, unit);
  if (isTransientKey(key)) {
    const names = inputRelations(ask, key, isVisible).flatMap(({ columns }) => columns.map(({ name }) => name));
    return names.length === 0 || names.includes(STAR) ? undefined : [...new Set(names)];
  }
  const { shape } = inputShape(ask, key, Use.declare | Use.create | Use.alter, isVisible);
  return isComplete(shape) ? shape.names : undefined;
}
