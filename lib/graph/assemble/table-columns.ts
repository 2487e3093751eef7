import { at } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { addHashes } from "../../model/hash.ts";
import { STAR, type TableColumns } from "../graph.ts";
import type { Strings } from "../strings.ts";
import type { TableEffect } from "../trace/edge-record.ts";
import { changed, inShapeOrder, isComplete, NO_SHAPE, type ShapeChange } from "../trace/shape.ts";

/**
 * A table's columns, from the lists that are given for it and from what each unit does to it, in discovery order. The
 * effects' names are indexes into `strings`, and so are those of the result.
 */
export function tableColumns(
  given: readonly ShapeChange[],
  effects: readonly TableEffect[],
  strings: Strings,
): TableColumns {
  const changes: (readonly ShapeChange[])[] = given.map((change) => [change]);
  for (const effect of effects) if (effect.changes) changes.push(effect.changes);
  const shape = inShapeOrder(changes).reduce(changed, NO_SHAPE);
  const complete = isComplete(shape);
  const star = strings.indexOf(STAR);
  const names: number[] = [];
  const fingerprints: number[] = [];
  let rowsFingerprint = 0;
  // The names of a shape are distinct, and so need no lookup where nothing else adds to them.
  const positions = !complete || effects.some(({ written }) => written) ? new Map<number, number>() : undefined;
  const add = (name: number, fingerprint: number): void => {
    const position = positions?.get(name);
    if (name === star) rowsFingerprint = addHashes(rowsFingerprint, fingerprint);
    else if (position !== undefined) fingerprints[position] = addHashes(at(fingerprints, position), fingerprint);
    else {
      positions?.set(name, names.length);
      names.push(name);
      fingerprints.push(fingerprint);
    }
  };
  shape.names?.forEach((name) => void add(strings.indexOf(name), 0));
  for (const effect of effects) {
    effect.written?.forEach((name, position) => void add(name, effect.fingerprints?.[position] ?? 0));
    rowsFingerprint = addHashes(rowsFingerprint, effect.rowsFingerprint ?? 0);
  }
  if (!complete) for (const { mentioned } of effects) mentioned?.forEach((name) => void add(name, 0));
  const starred = shape.names?.includes(STAR) || undefined;
  const columns: TableColumns = { names, complete, fingerprints, rowsFingerprint, starred };
  if (effects.some(({ fields }) => fields)) columns.fields = sortedUnion(effects.map(({ fields }) => fields));
  if (effects.some(({ onlyNamed }) => onlyNamed))
    columns.onlyNamed = sortedUnion(effects.map(({ onlyNamed }) => onlyNamed));
  if (shape.declared && shape.fields?.length) columns.declaredFields = shape.fields;
  return columns;
}

function sortedUnion(lists: readonly (readonly string[] | undefined)[]): string[] {
  const all = new Set<string>();
  for (const list of lists) list?.forEach((text) => void all.add(text));
  return [...all].sort();
}

/** Where files give one table different columns, the one that ranks last decides what readers see. */
export function rivalDefinitions(table: string, effects: readonly TableEffect[]): Diagnostic[] {
  if (effects.length < 2 || effects.some(({ changes }) => changes?.some(({ mode }) => mode === "alter"))) return [];
  const definitions = effects.flatMap(({ changes, definedAt }) => {
    const last = changes?.at(-1);
    const isWhole = last?.mode === "declare" || (last?.mode === "create" && !last.widens);
    return isWhole && definedAt && isComplete(last) && last.names.length > 0 ? [{ change: last, ...definedAt }] : [];
  });
  const winner = definitions.findLast(({ change }) => change.mode === "create") ?? definitions.at(-1);
  const namesOf = ({ change }: (typeof definitions)[number]): string => change.names.toSorted().join();
  return definitions.flatMap((rival): Diagnostic[] => {
    if (!winner || rival.file === winner.file || namesOf(rival) === namesOf(winner)) return [];
    const message = `${winner.file} creates ${table} too, with other columns, and those are the ones that its readers get`;
    return [{ code: "HW-MODEL-003", severity: "warning", message, file: rival.file, line: rival.line }];
  });
}
