import { type FieldPath, fieldOfPath, joinFields } from "../../model/fields.ts";
import type { Cursor } from "../cursor.ts";
import { words } from "../keywords.ts";
import { Kind } from "../tokens.ts";
import { type Carrier, NO_REF, type Terms } from "./terms.ts";

/** Follows which fields of its columns an expression reads, and into which fields of its own value it puts them. */

/** One argument of a call, or one entry between braces. */
export interface Part {
  /** Its tokens, without a leading `name =>`. */
  first: number;
  end: number;
  /** Its mentions, as a range of `Terms.refs`. */
  firstRef: number;
  endRef: number;
  carriers: readonly Carrier[];
}

/** Reads `field` of a value. What was built on the spot is not taken apart again, and stays a source as a whole. */
export function readFieldOf(terms: Terms, carriers: readonly Carrier[], field: FieldPath): readonly Carrier[] {
  if (field === undefined) return carriers;
  const whole = carriers.filter(({ into, intact }) => intact && into === undefined);
  for (const { ref } of whole) terms.addField(ref, field);
  return whole;
}

export function stringAt(p: Cursor, index: number): string | undefined {
  if (p.tokens.kinds[index] !== Kind.String) return undefined;
  const back = p.at;
  p.moveTo(index);
  const text = p.content();
  p.moveTo(back);
  // A placeholder in a key is filled at run time.
  return /\$\{|\{\{/.test(text) ? undefined : text;
}

/** Reads the key, path or position that the one token at `index` spells. A computed key is no field. */
export function readKeyOf(p: Cursor, terms: Terms, carriers: readonly Carrier[], index: number): readonly Carrier[] {
  if (p.tokens.kinds[index] === Kind.Number) return carriers;
  const text = stringAt(p, index);
  if (text === undefined) return [];
  // Postgres's `#> '{a,b}'`
  const { field, exact } = fieldOfPath(/^\{.*\}$/.test(text) ? text.slice(1, -1).replace(/\s*,\s*/g, ".") : text);
  const left = readFieldOf(terms, carriers, field);
  return exact ? left : [];
}

/** Looks along `->'a'->>'b'` and `#>'{a,b}'`, which are then read as any other operators. */
export function followArrows(p: Cursor, terms: Terms, first: number, before: readonly Carrier[]): void {
  let carriers = before;
  let end = p.at;
  while (carriers.length > 0 && (p.wordAt(end) === "->" || p.wordAt(end) + p.wordAt(end + 1) === "#>")) {
    let key = end + 1;
    while (p.wordAt(key) === ">") key++;
    carriers = readKeyOf(p, terms, carriers, key);
    end = key + 1;
  }
  terms.carry(first, end, carriers);
}

const DOCUMENT_TYPES = words("json jsonb variant object super");
/** A cast to a struct may rename its fields, and one to a scalar has none. */
export const keepsFields = (p: Cursor, type: number): boolean =>
  (DOCUMENT_TYPES.has(p.wordAt(type)) || p.wordAt(type) === "array") && !/^[(<]$/.test(p.wordAt(type + 1));

/** Each argument after the first is a key, or a position. */
const TAKE_KEYS = words(`
  json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text jsonextractstring jsonextractint
  jsonextractuint jsonextractfloat jsonextractbool jsonextractraw jsonextractarrayraw`);
/** The second argument is a key or a path. */
const TAKE_PATH = words(`
  json_value json_query json_extract json_extract_scalar json_extract_string json_extract_array json_query_array
  json_value_array json_extract_string_array get_json_object get_path get get_ignore_case variant_get try_variant_get
  jsonb_path_query jsonb_path_query_first element_at try_element_at struct_extract jsonextract tupleelement
  simplejsonextractstring simplejsonextractint simplejsonextractuint simplejsonextractfloat simplejsonextractbool
  simplejsonextractraw`);
/** The value is the first argument, in another encoding or among others of its kind. */
const KEEP_FIRST = words(`
  parse_json try_parse_json safe_parse_json json_parse from_json to_json to_jsonb to_json_string to_variant to_object
  to_array json_unquote any_value array_agg json_agg jsonb_agg collect_list collect_set max_by min_by first_value last_value
  explode explode_outer unnest json_array_elements jsonb_array_elements`);
const KEEP_ALL = words("coalesce ifnull nvl array array_construct");
/** The value is one of the arguments after the first. */
const CHOOSE = words("if iff iif nvl2");
const BUILD_FROM_PAIRS = words(
  "named_struct object_construct object_construct_keep_null json_build_object jsonb_build_object json_object",
);
const BUILD_FROM_NAMES = words("struct struct_pack");
const CASTS = words("cast try_cast safe_cast");

export const STRUCTURE_FUNCTIONS: ReadonlySet<string> = new Set(
  [TAKE_KEYS, TAKE_PATH, KEEP_FIRST, KEEP_ALL, CHOOSE, BUILD_FROM_PAIRS, BUILD_FROM_NAMES, CASTS].flatMap((set) => [
    ...set,
  ]),
);

/** All that a part mentions, as it stands under `key` of a new value. */
export function placedAt(key: string | undefined, { firstRef, endRef, carriers }: Part): Carrier[] {
  if (!key) return [];
  const carried = new Map(carriers.map((carrier) => [carrier.ref, carrier]));
  const constants = carriers.flatMap(({ ref, into }) => (ref === NO_REF ? [into] : []));
  if (firstRef === endRef && constants.length === 0) constants.push(undefined);
  const mentions = Array.from({ length: endRef - firstRef }, (_, offset) => {
    const { into, intact = false } = carried.get(firstRef + offset) ?? {};
    return { ref: firstRef + offset, into: joinFields(key.toLowerCase(), into), intact };
  });
  return [
    ...mentions,
    ...constants.map((into) => ({ ref: NO_REF, into: joinFields(key.toLowerCase(), into), intact: false })),
  ];
}

const keyIn = (p: Cursor, part: Part | undefined): string | undefined =>
  part && part.end === part.first + 1 ? stringAt(p, part.first) : undefined;

function builtFromPairs(p: Cursor, parts: readonly Part[]): Carrier[] {
  // `JSON_OBJECT('a': x, 'b' VALUE y)`
  if (parts.some(({ end }) => /^(?::|value)$/.test(p.wordAt(end))))
    return parts.flatMap((part) => placedAt(stringAt(p, part.end - 1), part));
  return parts.flatMap((part, index) => (index % 2 === 1 ? placedAt(keyIn(p, parts[index - 1]), part) : []));
}

function memberName(p: Cursor, terms: Terms, { first, end, firstRef, carriers }: Part): string | undefined {
  if (p.wordAt(first - 1) === ":=" || p.wordAt(first - 1) === "=>") return p.nameAt(first - 2);
  if (p.wordAt(end) === "as") return p.nameAt(end + 1);
  if (p.wordAt(end) !== "," && p.wordAt(end) !== ")") return p.nameAt(end);
  const name = terms.refs[firstRef]?.at(-1);
  return carriers.length === 1 && name === p.nameAt(end - 1) ? name : undefined;
}

/** How the value of one of `STRUCTURE_FUNCTIONS` holds its arguments. */
export function carriersOfCall(p: Cursor, terms: Terms, name: string, parts: readonly Part[]): readonly Carrier[] {
  const [subject, ...others] = parts;
  if (!subject) return [];
  if (KEEP_ALL.has(name)) return parts.flatMap(({ carriers }) => carriers);
  if (CHOOSE.has(name)) return others.flatMap(({ carriers }) => carriers);
  if (BUILD_FROM_PAIRS.has(name)) return builtFromPairs(p, parts);
  if (BUILD_FROM_NAMES.has(name)) return parts.flatMap((part) => placedAt(memberName(p, terms, part), part));
  if (CASTS.has(name)) return keepsFields(p, subject.end + 1) ? subject.carriers : [];
  if (KEEP_FIRST.has(name)) return subject.carriers;
  // MySQL takes several paths at once.
  if (others.slice(1).some((part) => keyIn(p, part)?.startsWith("$"))) return [];
  const keys = TAKE_KEYS.has(name) ? others : others.slice(0, name === "jsonextract" ? -1 : 1);
  return keys.reduce(
    (carriers, { first, end }) => (end === first + 1 ? readKeyOf(p, terms, carriers, first) : []),
    subject.carriers,
  );
}

/** Where the value of the argument at the cursor starts. */
export const valueStart = (p: Cursor): number =>
  p.at + (p.peek() === "=>" || p.peek() === ":=" ? 2 : p.word === "distinct" ? 1 : 0);
