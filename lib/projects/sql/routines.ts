/** Routines across files: a file declares the names that it defines and calls, and asks for the others by name. */
import { topic } from "../../engine/topic.ts";
import { gapOf } from "../../model/gap.ts";
import { lastPart } from "../../model/names.ts";
import type { Call, Caller, DeclaredRoutine, RoutineLibrary, SourceText } from "../../model/routine.ts";
import { isChange, type Script } from "../../model/script.ts";
import type { FormatContext, Questions } from "../format.ts";
import { tableFinder } from "./own-schema.ts";
import { sqlRecordOf } from "./sql-file.ts";

// Each is by the last part of a name, and holds the files whose records say more.
const DEFINED_IN = topic<string>("sql.routines");
const SYNONYMS_IN = topic<string>("sql.synonyms");
const CALLED_FROM = topic<string>("sql.calls");
const PASSED_ROWS_FROM = topic<string>("sql.passing-calls");

const namesOf = (items: readonly { name: string }[] = []): Set<string> =>
  new Set(items.map(({ name }) => lastPart(name)));

export function declareRoutines(file: string, { routines, calls }: Script, context: FormatContext): void {
  for (const name of namesOf(routines)) context.declare(DEFINED_IN, name, file);
  for (const name of namesOf(routines?.filter(({ kind }) => kind === "synonym")))
    context.declare(SYNONYMS_IN, name, file);
  for (const name of namesOf(calls)) context.declare(CALLED_FROM, name, file);
  for (const name of namesOf(calls?.filter(({ passesRows }) => passesRows)))
    context.declare(PASSED_ROWS_FROM, name, file);
}

/** A script, and its text if that was kept. */
export interface Readable {
  file: string;
  script: Script;
  source: SourceText | undefined;
  /** Those that earlier cells of its notebook define. They hide the project's. */
  earlier?: readonly DeclaredRoutine[];
}

function libraryOf(own: Readable, questions: Questions): RoutineLibrary {
  const readable = (file: string): Omit<Readable, "file"> | undefined => {
    if (file === own.file) return own;
    const record = sqlRecordOf(file, questions);
    return record && "script" in record ? { script: record.script, source: record.source } : undefined;
  };
  // A computation is not shown its own facts.
  const filesIn = (names: typeof DEFINED_IN, name: string): string[] => [
    ...new Set([own.file, ...questions.all(names, name)]),
  ];
  const routinesIn = (names: typeof DEFINED_IN, name: string): DeclaredRoutine[] =>
    filesIn(names, name).flatMap((file) =>
      (readable(file)?.script.routines ?? []).flatMap((routine) =>
        lastPart(routine.name) === name ? { ...routine, file } : [],
      ),
    );
  const found = new Map<string, DeclaredRoutine[]>();
  return {
    named(name) {
      const earlier = own.earlier?.findLast((routine) => lastPart(routine.name) === name);
      if (earlier) return [earlier];
      if (!found.has(name)) found.set(name, routinesIn(DEFINED_IN, name));
      return found.get(name) ?? [];
    },
    synonyms: (name) => routinesIn(SYNONYMS_IN, name).filter(({ kind }) => kind === "synonym"),
    callers(name, which, most) {
      const isWanted = (call: Call): boolean => call.name === name && (which === "all" || call.passesRows === true);
      return filesIn(which === "all" ? CALLED_FROM : PASSED_ROWS_FROM, name)
        .slice(0, most + 1)
        .flatMap((file): Caller[] => {
          const { script, source } = readable(file) ?? {};
          return source ? (script?.calls ?? []).filter(isWanted).map((call) => ({ ...call, ...source, file })) : [];
        })
        .slice(0, most);
    },
    defaultSchema: questions.project.options.defaultSchema?.toLowerCase(),
  };
}

/** Fetches the routines that these names lead to, so that reading need not start again for each. */
async function prefetchCallees(
  names: ReadonlySet<string>,
  library: RoutineLibrary,
  questions: Questions,
): Promise<void> {
  const seen = new Set(names);
  for (let next = [...seen]; next.length > 0; ) {
    await questions.prefetch(DEFINED_IN, next);
    await questions.prefetchRecords(next.flatMap((name) => questions.all(DEFINED_IN, name)));
    next = [...new Set(next.flatMap((name) => library.named(name).flatMap(({ calls = [] }) => calls)))].filter(
      (name) => !seen.has(name),
    );
    for (const name of next) seen.add(name);
  }
}

function isElsewhere(names: typeof DEFINED_IN, name: string, { file }: Readable, questions: Questions): boolean {
  return questions.all(names, name).some((other) => other !== file);
}

/** Whether it calls another file's routine, or another file's calls may change what its own routines write. */
export async function isLinked(own: Readable, questions: Questions): Promise<boolean> {
  const called = namesOf(own.script.calls);
  if (own.earlier?.some(({ name }) => called.has(lastPart(name)))) return true;
  if (called.size > 1) await questions.prefetch(DEFINED_IN, called);
  if ([...called].some((name) => isElsewhere(DEFINED_IN, name, own, questions))) return true;
  return (own.script.routines ?? []).some(
    ({ name, hasEffects, needsCaller }) =>
      hasEffects &&
      (isElsewhere(needsCaller ? CALLED_FROM : PASSED_ROWS_FROM, lastPart(name), own, questions) ||
        isCalledWithin(own, name)),
  );
}

/** The script with its calls of other files' routines followed, and their calls of its own. */
export async function withProjectRoutines(own: Readable, questions: Questions): Promise<Script> {
  const { file, script, source } = own;
  if (!source) return withUnfollowedCalls(script);
  const library = libraryOf(own, questions);
  await prefetchCallees(namesOf(script.calls), library, questions);
  const { withCallsFollowed } = await import("../../sql/read-sql.ts");
  return withCallsFollowed(script, { ...source, file }, library);
}

/** The script with its changes to synonyms made to their tables. */
export async function withProjectSynonyms(own: Readable, questions: Questions): Promise<Script> {
  const { script } = own;
  const mayReadPublic = script.ownSchemaFirst && script.outline.some(({ use }) => use?.schemas);
  const used = namesOf(
    script.outline.flatMap(({ reads, writes }) => [...(mayReadPublic ? reads : []), ...writes.filter(isChange)]),
  );
  const hasSynonyms = script.routines?.some(({ kind }) => kind === "synonym");
  if (used.size > 1) await questions.prefetch(SYNONYMS_IN, used);
  if (!hasSynonyms && ![...used].some((name) => isElsewhere(SYNONYMS_IN, name, own, questions))) return script;
  const { throughSynonyms } = await import("../../sql/routines/synonyms.ts");
  return throughSynonyms(script, libraryOf(own, questions), tableFinder(script, questions));
}

/** Reads SQL inside Python or a notebook. What its calls bring in from other files is put on the line of the call. */
export async function readEmbeddedWithRoutines(
  source: Required<SourceText>,
  questions: Questions,
  earlier?: readonly DeclaredRoutine[],
): Promise<Script> {
  const alone = await questions.readSql(source.text, source.dialect);
  if (!alone.calls) return alone;
  const own = { file: source.file, script: alone, source, earlier };
  const script = await questions.untilAnswered(async () =>
    (await isLinked(own, questions)) ? withProjectRoutines(own, questions) : alone,
  );
  if (!script.outline.some(({ file }) => file)) return script;
  const { onOwnLines } = await import("../../sql/routines/slices.ts");
  return { ...script, ...onOwnLines(script) };
}

/** Another of the file's routines calls it, and that one may have callers elsewhere. */
function isCalledWithin({ script }: Readable, routine: string): boolean {
  return script.calls?.some(({ name, within }) => within !== undefined && name === lastPart(routine)) ?? false;
}

function withUnfollowedCalls(script: Script): Script {
  const untraced = gapOf("unreadable", "the file is too large for calls between it and other files to be followed");
  return {
    ...script,
    outline: script.outline.map((statement, index) => (index === 0 ? { ...statement, untraced } : statement)),
  };
}
