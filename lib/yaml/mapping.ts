import type { Json } from "../model/task.ts";

export type Mapping = { [key: string]: Json };

const EMPTY: Mapping = Object.freeze({});

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mappingOf(value: Json | undefined): Mapping {
  return isMapping(value) ? value : EMPTY;
}

/** A name or other text. YAML makes a number of `table: 2024`, so numbers count. */
export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value || undefined : typeof value === "number" ? String(value) : undefined;
}

/** One text, or the texts of a list. */
export function textsOf(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.map(textOf).filter((text) => text !== undefined);
  const text = textOf(value);
  return text === undefined ? [] : [text];
}

/** For a key that the user chose, which may be `constructor`. */
export function entryOf(mapping: Mapping, key: string): Json | undefined {
  return Object.hasOwn(mapping, key) ? mapping[key] : undefined;
}

export function without(mapping: Mapping, ...keys: string[]): Mapping {
  return Object.fromEntries(Object.entries(mapping).filter(([key]) => !keys.includes(key)));
}

/** Mappings merge deeply; anything else in `over` replaces what was there. */
export function merged(under: Mapping, over: Mapping): Mapping {
  const result = { ...under, ...over };
  for (const key in under) {
    const below = under[key];
    const above = entryOf(over, key);
    if (isMapping(below) && isMapping(above)) result[key] = merged(below, above);
  }
  return result;
}

export type KeyPath = readonly (string | number)[];

/** Rewrites each string but the keys, sharing all that stays the same. `path` is valid only during the call. */
export function rewritten(
  value: Json,
  rewrite: (text: string, path: KeyPath) => Json,
  path: (string | number)[] = [],
): Json {
  if (typeof value === "string") return rewrite(value, path);
  if (typeof value !== "object" || value === null) return value;
  let result = value as Mapping;
  const isList = Array.isArray(value);
  for (const key of Object.keys(value)) {
    const item = result[key] ?? null;
    path.push(isList ? Number(key) : key);
    const next = rewritten(item, rewrite, path);
    path.pop();
    if (next === item) continue;
    if (result === value) result = (isList ? [...value] : { ...value }) as Mapping;
    result[key] = next;
  }
  return result;
}
