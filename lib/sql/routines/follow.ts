/**
 * Follows calls both ways. A caller takes in what its callees give back. A routine takes in what its callers pass,
 * so that its writes stay with the task that defines it.
 */

import { gapOf } from "../../model/gap.ts";
import { lastPart } from "../../model/names.ts";
import type { Caller, Routine, RoutineLibrary, SourceText } from "../../model/routine.ts";
import { type ParsedStatement, temporariesOf } from "../../model/script.ts";
import type { Reading } from "../parser.ts";
import { renameTables } from "../renaming.ts";
import { callOf, chainOf, keyOf, Routines } from "./frames.ts";
import { type Kept, Slicer, withoutSpare } from "./slices.ts";

/** Calls of one file's routines, direct or not, whose arguments are followed. */
const MAX_CALLS = 300;

type Read = (source: SourceText, routines: Routines) => Promise<Reading>;

/** One call of one of the file's routines: its statements, each with its place among them. */
interface Instance {
  routine: Routine;
  /** The routines that were called to get here, from this one outwards, and the one whose own text made the first call. */
  calls: string[];
  root: string | undefined;
  statements: [place: number, ParsedStatement][];
}

/** The calls that lead to the file's routines and may change what those write, and the routines on the way. */
function callersOf(defined: readonly Routine[], library: RoutineLibrary): { callers: Caller[]; sought: Set<string> } {
  const callers: Caller[] = [];
  const sought = new Set<string>();
  const queue = new Set(
    defined.flatMap(({ name, hasEffects, needsCaller }) =>
      hasEffects ? `${needsCaller ? "all" : "passing"} ${lastPart(name)}` : [],
    ),
  );
  for (const entry of queue) {
    const which = entry.startsWith("all ") ? "all" : "passing";
    const name = entry.slice(which.length + 1);
    for (const caller of library.callers(name, which, MAX_CALLS + 1 - callers.length)) {
      callers.push(caller);
      sought.add(name);
      if (caller.within !== undefined) queue.add(`${which} ${caller.within}`);
    }
  }
  return { callers, sought };
}

/** Reads `own` again, with `library` for the routines that it calls and those that call it. */
export async function followCalls(
  own: SourceText,
  defined: readonly Routine[],
  library: RoutineLibrary,
  read: Read,
): Promise<Reading> {
  const { callers, sought } = callersOf(defined, library);
  const reading = await read(own, new Routines(own.dialect, library, sought, own.file));
  const slicer = new Slicer(reading);
  const instances = instancesIn(reading, slicer, own.file, own.file, defined);
  const faults = [
    reading.routines.overLimit,
    callers.length > MAX_CALLS ? `more than ${MAX_CALLS} calls lead to its routines` : undefined,
  ];
  for (const caller of new Map(callers.map((found) => [found.file, found])).values()) {
    if (caller.file === own.file) continue;
    const theirs = await read(caller, new Routines(caller.dialect, library, sought, caller.file));
    instances.push(...instancesIn(theirs, new Slicer(theirs), caller.file, own.file, defined));
    faults.push(theirs.routines.overLimit);
  }

  const bodies = bodiesOf(instances.filter((instance) => !isRootedInCallee(instance, instances)));
  // A function with no effects needs no task of its own where the file calls it.
  const called = reading.routines.invoked.filter(
    ({ routine }) => routine.file === own.file && routine.kind === "function",
  );
  const idle = called.filter(({ routine }) => !routine.hasEffects && !routine.leavesTemporaries && !routine.hasGaps);
  const replaced = new Set([...bodies.keys(), ...idle.map(({ routine }) => keyOf(routine))]);
  const all: ParsedStatement[] = [];
  const spare = new Set<ParsedStatement>();
  for (const kept of slicer.slice(undefined)) {
    const statement = kept.isOwn ? kept.statement : slicer.moved(kept, own.file, own.file);
    if (kept.original.routine) statement.routine = kept.original.routine;
    const definition = chainOf(slicer.frameOf(kept.original)).find((frame) => callOf(frame) === undefined)?.routine;
    const key = definition ? keyOf(definition) : "";
    if (replaced.has(key) && !definition?.readsShared && !statement.use) spare.add(statement);
    all.push(...(bodies.get(key) ?? []), statement);
    bodies.delete(key);
  }
  const statements = withoutSpare([...all, ...[...bodies.values()].flat()], spare, slicer.temporaries);
  const fault = faults.find(Boolean);
  if (fault) {
    const untraced = gapOf("unreadable", `not all of its calls and callers were followed: ${fault}`);
    statements.push({ line: defined[0]?.line ?? 1, untraced });
  }
  return { ...reading, statements };
}

function instancesIn(
  reading: Reading,
  slicer: Slicer,
  file: string | undefined,
  host: string | undefined,
  defined: readonly Routine[],
): Instance[] {
  const wanted = new Map(defined.filter(({ hasEffects }) => hasEffects).map((routine) => [keyOf(routine), routine]));
  const calls = reading.routines.invoked.filter(({ routine }) => routine.file === host && wanted.has(keyOf(routine)));
  if (calls.length > MAX_CALLS) reading.routines.overLimit ??= `one file makes more than ${MAX_CALLS} calls of them`;
  return calls.slice(0, MAX_CALLS).flatMap((call) => {
    const routine = wanted.get(keyOf(call.routine)) as Routine;
    const kept = slicer.slice(call);
    const isFromCaller = ({ original }: Kept): boolean => !chainOf(slicer.frameOf(original)).includes(call);
    if (!routine.needsCaller && !kept.some(isFromCaller)) return [];
    // What prepares a statement takes its place, so that several calls' statements can be merged into one run.
    let place = 0;
    const places = kept.map(({ statement, isOwn }) => (place = isOwn ? Math.max(place, statement.line) : place));
    const statements = kept.map((item, index): Instance["statements"][number] => [
      places[index] ?? 0,
      slicer.moved(item, file, host),
    ]);
    numberTemporaries(statements, slicer.temporaries);
    const chain = chainOf(call);
    const root = chain.find((frame) => callOf(frame) === undefined)?.routine.name;
    return { routine, root, calls: chain.flatMap((frame) => (frame.binding ? frame.routine.name : [])), statements };
  });
}

/** Numbers them from 1, so that two calls which do the same look the same. */
function numberTemporaries(statements: Instance["statements"], temporaries: ReadonlySet<string>): void {
  const names = new Map<string, string>();
  for (const [, statement] of statements) {
    for (const write of statement.writes ?? []) if (temporaries.has(write.name)) write.temporary = true;
    renameTables(statement, (name) => {
      if (temporaries.has(name) && !names.has(name))
        names.set(name, `${name.replace(/(?:#\d+)+$/, "")}#${names.size + 1}`);
      return names.get(name);
    });
  }
}

/** Where A calls B and B calls this, B's call as it stands alone says nothing that the one from A does not. */
function isRootedInCallee({ calls, root }: Instance, all: readonly Instance[]): boolean {
  return (
    root !== undefined && all.some((other) => [...calls, root].every((name, index) => other.calls[index] === name))
  );
}

/** For each routine, the statements of all its calls in the order of its body. */
function bodiesOf(instances: readonly Instance[]): Map<string, ParsedStatement[]> {
  const distinct = new Map(instances.map((instance) => [JSON.stringify(instance.statements), instance]));
  const bodies = new Map<string, Instance["statements"]>();
  for (const [number, { routine, statements }] of [...distinct.values()].entries()) {
    const temporaries = temporariesOf(statements.map(([, statement]) => statement));
    for (const [, statement] of statements)
      renameTables(statement, (name) => (temporaries.has(name) ? `${name}#${number}` : name));
    bodies.set(keyOf(routine), [...(bodies.get(keyOf(routine)) ?? []), ...statements]);
  }
  return new Map(
    [...bodies].map(([key, placed]) => [
      key,
      placed.sort(([a], [b]) => a - b).map(([, statement]) => ({ ...statement, routine: key })),
    ]),
  );
}
