import { lastPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import type { DeclaredRoutine, Namespace, Routine, RoutineLibrary } from "../../model/routine.ts";
import type { Parser } from "../parser.ts";
import { callOf } from "./frames.ts";

const DEFAULT_SCHEMAS = ["dbo", "public", "main", "default"];
const MAX_SYNONYMS = 8;
/** Of overloads, and of definitions of one name in several files. */
const MAX_DEFINITIONS = 8;

export interface Place {
  namespace?: Namespace;
  /** The name of the routine that makes the call. */
  within?: string;
}

/**
 * The routines that `name` means, most exact first. A name with no schema means the only one of that name if no default
 * schema has one, since a search path may be set anywhere.
 */
function routinesNamed(library: RoutineLibrary, name: string, { namespace, within = "" }: Place): DeclaredRoutine[] {
  const candidates = library.named(lastPart(name));
  if (candidates.length === 0) return [];
  const defaults = [...(namespace?.schemas ?? []), library.defaultSchema ?? "dbo", ...DEFAULT_SCHEMAS];
  const enclosing = within.split(".").map((_, index, parts) => parts.slice(0, parts.length - index).join("."));
  const endsIn = (full: string, short: string): boolean => full === short || full.endsWith(`.${short}`);
  const schema = name.split(".").at(-2);
  const tests: ((declared: string) => boolean)[] = [
    ...enclosing.map((outer) => (declared: string) => declared === `${outer}.${name}`),
    (declared) => declared === qualified(name, namespace),
    (declared) => declared === name,
    ...(schema === undefined ? defaults.map((own) => (declared: string) => endsIn(declared, `${own}.${name}`)) : []),
    (declared) => endsIn(name, declared) && (declared.includes(".") || defaults.includes(schema ?? "")),
  ];
  for (const test of tests) {
    const found = candidates.filter((routine) => test(routine.name));
    if (found.length > 0) return found;
  }
  const longer = candidates.filter(
    (routine) => endsIn(routine.name, name) && (schema !== undefined || !routine.parent),
  );
  return new Set(longer.map((routine) => routine.name)).size === 1 ? longer : [];
}

/** The definitions that a call may run. Until there is a library, it only notes the call. */
export function findRoutines(p: Parser, name: string, kind: Routine["kind"], passesRows: boolean): DeclaredRoutine[] {
  const { routines, namespace } = p.reading;
  const { library } = routines;
  routines.noteCall(lastPart(name), passesRows);
  if (library === undefined) return [];
  let found = routinesNamed(library, name, { namespace, within: routines.frame?.routine.name });
  for (let hops = 0; hops < MAX_SYNONYMS && found.every((routine) => routine.kind === "synonym") && found[0]; hops++)
    found = routinesNamed(library, found[0].text, found[0]);
  // EXEC runs a function too.
  found = found.filter((routine) => routine.kind === kind || (kind === "procedure" && routine.kind === "function"));
  const own = found.filter(({ file }) => file === (callOf(routines.frame)?.routine.file ?? routines.file));
  return (own.length > 0 ? own : found).slice(0, MAX_DEFINITIONS);
}

/** Of overloads, those that take this many arguments, or else more. */
export function fitting(routines: readonly DeclaredRoutine[], count: number): readonly DeclaredRoutine[] {
  const exact = routines.filter(({ parameters }) => parameters.length === count);
  const longer = routines.filter(({ parameters }) => parameters.length > count);
  return exact.length > 0 ? exact : longer.length > 0 ? longer : routines;
}
