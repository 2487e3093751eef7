/** What the declared types of struct columns tell of a value. */
import { joinFields } from "../../model/fields.ts";
import { pathsBelow, topFields } from "../../model/struct-types.ts";
import { NONE } from "../graph.ts";
import { altered, isIntact, type Origin } from "./origins.ts";
import type { Column } from "./relation.ts";

/** The paths that a table declares, each from its column on. */
export type DeclaredFields = (table: number) => readonly string[] | undefined;

function fieldsOfOrigin(origin: Origin, declared: DeclaredFields): string[] {
  const { table, column, field, into, doubt } = origin;
  const paths = table < 0 || into !== undefined || doubt || !isIntact(origin) ? undefined : declared(table);
  return paths ? pathsBelow(paths, joinFields(column, field) ?? column) : [];
}

/** The paths under a value, where every source of it is a declared struct with those same fields. Otherwise none. */
export function fieldsOfValue({ origins }: Column, declared: DeclaredFields): string[] {
  const paths = origins[0] ? fieldsOfOrigin(origins[0], declared) : [];
  const isShared =
    paths.length > 0 && origins.slice(1).every((other) => fieldsOfOrigin(other, declared).join() === paths.join());
  return isShared ? paths : [];
}

function isInOrder(names: readonly string[], wanted: readonly string[]): boolean {
  const positions = names.map((name) => wanted.indexOf(name));
  return positions.every((position, at) => position > (positions[at - 1] ?? -1));
}

/**
 * A value as it is stored in a column whose type declares `wanted`. Fields with other names go in by position. Where the
 * positions are not known, or the names say otherwise and so engines differ, all of it may be in any field.
 */
export function storedAs(column: Column, wanted: readonly string[], declared: DeclaredFields): Column {
  // Origins are in the order written, but for those of constant fields.
  const constants = column.origins.flatMap(({ table, into }) => (table === NONE && into) || []);
  const sources = column.origins.filter(({ table, into }) => table !== NONE || !into);
  const built = [...new Set(sources.flatMap(({ into }) => into ?? []))];
  const copied = built.length > 0 ? [] : fieldsOfValue(column, declared);
  const paths = built.length > 0 ? built : copied;
  // A field that the type does not go into, such as JSON, may have any keys.
  const fits = (path: string): boolean =>
    wanted.some((own) => own === path || (path.startsWith(`${own}.`) && pathsBelow(wanted, own).length === 0));
  const names = [...new Set(paths.map(topOf))];
  const slots = topFields(wanted);
  if ([...paths, ...constants].every(fits) && isInOrder(names, slots)) return column;
  const isPositional =
    constants.length === 0 &&
    names.length === slots.length &&
    names.every((name, at) => name === slots[at] || !slots.includes(name));
  const origins = sources.flatMap((origin): Origin[] => {
    if (!isPositional) return [altered(origin, { into: undefined, intact: false })];
    if (built.length > 0)
      return [altered(origin, { into: origin.into && slots[names.indexOf(topOf(origin.into))], intact: false })];
    return names.map((name, at) =>
      altered(origin, { field: joinFields(origin.field, name), into: slots[at], intact: false }),
    );
  });
  return { ...column, origins };
}

const topOf = (path: string): string => path.split(".", 1)[0] ?? path;
