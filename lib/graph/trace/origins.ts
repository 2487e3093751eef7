import { at } from "../../model/collections.ts";
import type { FieldPath } from "../../model/fields.ts";
import type { Gap } from "../../model/gap.ts";
import { hashText, mix } from "../../model/hash.ts";
import type { TaskPlace } from "../graph.ts";
import { Strings } from "../strings.ts";

/** In place of a table: the value has a source, but it could not be found. */
export const UNKNOWN = -2;

/** A step that is not a copy. */
export interface Computation extends TaskPlace {
  text: string;
}

/**
 * A column of a real table that a value is made from; a constant, where `table` is NONE, or with `into` a constant field.
 * The tracer spends most of its time on these, so `originAt` and `copyOf` give them all one shape, which a spread does not.
 */
export interface Origin {
  table: number;
  column: string;
  /** The last computation on the way here. Without one the value is a copy. */
  via: Computation | undefined;
  /** Why this may not be a source after all, or why the source is unknown. */
  doubt: Gap | undefined;
  /** The field of the source that is read, and the field of the value that it fills. */
  field: FieldPath;
  into: FieldPath;
  /** Whether it keeps its own fields there. See `isIntact`. */
  intact: boolean | undefined;
  /** Each way by which it arrives leads through a mask. */
  masked: boolean | undefined;
  /** Those of the views that it came through. See `withTags`. */
  tags: readonly string[] | undefined;
  /** The projections on the way here, last first. They are kept only where steps are asked for. */
  trail: Trail | undefined;
}

export interface Trail {
  step: Computation;
  before: Trail | undefined;
}

export function originAt(table: number, column: string, via?: Computation, doubt?: Gap): Origin {
  return {
    table,
    column,
    via,
    doubt,
    field: undefined,
    into: undefined,
    intact: undefined,
    masked: undefined,
    tags: undefined,
    trail: undefined,
  };
}

/** One that may be altered. */
export function copyOf({ table, column, via, doubt, field, into, intact, masked, tags, trail }: Origin): Origin {
  return { table, column, via, doubt, field, into, intact, masked, tags, trail };
}

export const altered = (origin: Origin, change: Partial<Origin>): Origin => Object.assign(copyOf(origin), change);

/** Whether the value has the fields of its source, as a copy does. */
export const isIntact = ({ via, intact }: Origin): boolean => intact ?? via === undefined;

const isSameWay = (a: Origin, b: Origin): boolean =>
  a.table === b.table &&
  a.column === b.column &&
  a.field === b.field &&
  a.into === b.into &&
  (a.via === b.via || (a.via?.line === b.via?.line && a.via?.text === b.via?.text));

export function areSameOrigins(some: readonly Origin[], others: readonly Origin[]): boolean {
  const isSame = (origin: Origin, index: number): boolean =>
    isSameWay(origin, at(others, index)) && origin.doubt?.reason === at(others, index).doubt?.reason;
  return some === others || (some.length === others.length && some.every(isSame));
}

const SCAN_UP_TO = 24;

/** Each source once for each way that it arrives, and certain if any of those is. */
export function distinctOrigins(origins: Origin[]): Origin[] {
  if (origins.length < 2) return origins;
  const kept: Origin[] = [];
  const positionOf = origins.length > SCAN_UP_TO ? positionsIn(kept) : undefined;
  for (let index = 0; index < origins.length; index++) {
    const origin = origins[index] as Origin;
    let position = 0;
    if (positionOf) position = positionOf(origin);
    else while (position < kept.length && !isSameWay(kept[position] as Origin, origin)) position++;
    if (position === kept.length) kept.push(origin);
    else kept[position] = joined(kept[position] as Origin, origin);
  }
  return kept;
}

/** Finds an origin's way in a list that grows. One that is not there must be added next. */
function positionsIn(kept: readonly Origin[]): (origin: Origin) => number {
  const positions = new Map<number, number>();
  // An expression may be very long, and is the same for many origins, so only its number is hashed.
  const expressions = new Strings();
  let lastVia: Computation | undefined;
  let way = 0;
  return (origin) => {
    const { table, column, via, field = "", into = "" } = origin;
    if (via !== lastVia) way = via ? mix(via.line, expressions.indexOf(via.text)) : 0;
    lastVia = via;
    let slot = mix(mix(mix(mix(way, table), hashText(column)), hashText(field)), hashText(into));
    for (let position = positions.get(slot); position !== undefined; position = positions.get(++slot))
      if (isSameWay(kept[position] as Origin, origin)) return position;
    positions.set(slot, kept.length);
    return kept.length;
  };
}

function joined(earlier: Origin, later: Origin): Origin {
  let better = earlier.doubt && !later.doubt ? later : earlier;
  if (better.masked && !(earlier.masked && later.masked)) better = altered(better, { masked: false });
  if (earlier.tags !== later.tags)
    better = altered(better, { tags: [...new Set([...(earlier.tags ?? []), ...(later.tags ?? [])])] });
  return isIntact(earlier) === isIntact(later) ? better : altered(better, { intact: false });
}
