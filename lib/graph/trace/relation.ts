import { joinFields } from "../../model/fields.ts";
import type { Gap } from "../../model/gap.ts";
import { addHashes, hashText, mix } from "../../model/hash.ts";
import type { IndirectUse } from "../../model/query.ts";
import { NONE, STAR, type TaskPlace } from "../graph.ts";
import type { ColumnPattern } from "./column-pattern.ts";
import { type Input, originsOfField } from "./fields.ts";
import {
  altered,
  type Computation,
  copyOf,
  distinctOrigins,
  isIntact,
  type Origin,
  originAt,
  UNKNOWN,
} from "./origins.ts";

export interface Column {
  name: string;
  origins: readonly Origin[];
  /** A hash of how the value is computed, all the way from real tables. */
  fingerprint: number;
  /** Set where this stands for any number of unlisted columns. */
  star?: StarRules;
}

export interface StarRules {
  /** Names that are not among them. */
  except?: ReadonlySet<string>;
  /** Names that are known to be among them. */
  includes?: ReadonlySet<string>;
  pattern?: ColumnPattern;
  lastResort?: boolean;
  /** They are the fields of one value. */
  fields?: boolean;
  /** They were mapped by position, so a name here says nothing of its name in the source. */
  renamed?: boolean;
}

/** The tables that a query reads and the columns that pick its rows. It links to its inputs, so reuse costs nothing. */
export interface Usage {
  reads: { table: number; file: string; line: number }[];
  indirect: { origins: readonly Origin[]; use: IndirectUse; place: TaskPlace }[];
  inputs: Usage[];
  fingerprint: number;
}

export interface Relation {
  columns: readonly Column[];
  usage: Usage;
}

export const newUsage = (fingerprint = 0): Usage => ({ reads: [], indirect: [], inputs: [], fingerprint });

/** One that only passes these on. */
export const usageOver = (inputs: Usage[]): Usage => ({ reads: [], indirect: [], inputs, fingerprint: 0 });

/** A usage and all behind it, each once, but for what is only behind `ends`. */
export function usagesBehind(root: Usage, ends?: ReadonlySet<Usage>): Set<Usage> {
  const all = new Set([root]);
  for (const usage of all) if (!ends?.has(usage)) for (const input of usage.inputs) all.add(input);
  return all;
}

const knownTables = new WeakMap<Usage, ReadonlySet<number>>();

/** The tables that a finished usage reads. The answer is kept, so a long line of writes to one temporary table is walked once. */
export function tablesBehind(root: Usage): ReadonlySet<number> {
  const tables = new Set<number>();
  const all = new Set([root]);
  for (const usage of all) {
    const known = knownTables.get(usage);
    for (const table of known ?? usage.reads.map((read) => read.table)) tables.add(table);
    if (!known) for (const input of usage.inputs) all.add(input);
  }
  knownTables.set(root, tables);
  return tables;
}

export function unknownColumn(name: string, gap: Gap): Column {
  const origins = [originAt(UNKNOWN, name, undefined, gap)];
  return name === STAR ? { name, origins, fingerprint: 0, star: {} } : { name, origins, fingerprint: hashText(name) };
}

export function doubted(column: Column, doubt: Gap): Column {
  return {
    ...column,
    origins: column.origins.map((origin) => (origin.doubt ? origin : altered(origin, { doubt }))),
  };
}

export function originsOf(columns: readonly Column[]): Origin[] {
  const all: Origin[] = [];
  for (let index = 0; index < columns.length; index++) {
    const { origins } = columns[index] as Column;
    for (let own = 0; own < origins.length; own++) all.push(origins[own] as Origin);
  }
  return all;
}

/** One column whose values come from any of these, as in a UNION or a USING. */
export function merged(name: string, columns: readonly Column[]): Column {
  const origins = distinctOrigins(originsOf(columns));
  return {
    name,
    origins,
    fingerprint: columns.reduce((fingerprint, column) => addHashes(fingerprint, column.fingerprint), 0),
  };
}

/** The sources of a value that `via` computes from these. */
export function computedFrom(inputs: readonly Input[], via: Computation, constantFields?: string[]): Origin[] {
  const origins: Origin[] = [];
  let constants = constantFields && new Set(constantFields);
  for (let index = 0; index < inputs.length; index++) {
    const { origins: own, use } = inputs[index] as Input;
    for (let position = 0; position < own.length; position++) {
      const origin = own[position] as Origin;
      const into = use?.intact ? joinFields(use.into, origin.into) : use?.into;
      if (origin.table === NONE) {
        if (into) constants = (constants ?? new Set<string>()).add(into);
        continue;
      }
      const made = copyOf(origin);
      made.via = via;
      made.into = into;
      made.intact = use && use.intact === true && isIntact(origin);
      origins.push(made);
    }
  }
  if (origins.length === 0) origins.push(originAt(NONE, "", via));
  if (constants) for (const into of constants) origins.push(altered(originAt(NONE, "", via), { into }));
  return distinctOrigins(origins);
}

export function mayHold({ star }: Column, name: string): boolean {
  return star !== undefined && !star.except?.has(name) && (star.pattern?.test(name) ?? true);
}

/** One named column out of those that a star stands for. */
export function pick(star: Column, name: string): Column {
  const fingerprint = mix(star.fingerprint, hashText(name));
  if (star.star?.renamed) return { name, origins: star.origins, fingerprint };
  const own = star.star?.fields ? originsOfField(star.origins, name) : star.origins;
  const origins = (own.length > 0 ? own : star.origins).map((origin) => {
    if (origin.column !== STAR || origin.via) return origin;
    const named = copyOf(origin);
    named.column = name;
    return named;
  });
  return { name, origins, fingerprint };
}

export function without(star: Column, names: Iterable<string>): Column {
  const { name, origins, fingerprint } = star;
  const except = new Set([...(star.star?.except ?? []), ...names]);
  return { name, origins, fingerprint, star: { ...star.star, except } };
}

/** The columns that `*` lists. */
export const listed = (columns: readonly Column[]): readonly Column[] =>
  columns.some(isLastResort) ? columns.filter((column) => !isLastResort(column)) : columns;

const isLastResort = ({ star }: Column): boolean => star?.lastResort === true;
