import { groupBy } from "../model/collections.ts";
import { redact, redactSource } from "../model/credentials/redact.ts";
import { gapOf } from "../model/gap.ts";
import { lastPart } from "../model/names.ts";
import type { Dialect } from "../model/options.ts";
import type { RoutineLibrary, SourceText } from "../model/routine.ts";
import type { Script } from "../model/script.ts";
import { assembleScript } from "./assemble.ts";
import { withVariables } from "./clients/substitution.ts";
import { syntaxOf } from "./dialects.ts";
import { lexWindow } from "./lexer.ts";
import { LARGE_TEXT, MAX_KEPT, MAX_LENGTH, MAX_QUOTING, SPARE_LOOP_TOKENS } from "./limits.ts";
import { Parser, type Reading } from "./parser.ts";
import { Routines } from "./routines/frames.ts";
import { noteTraits } from "./routines/traits.ts";
import { Repeats } from "./scripts/repeats.ts";
import { readStatements } from "./scripts/script.ts";
import { makeUnusedGlobalsLasting } from "./scripts/temporaries.ts";

/**
 * The edge record of some SQL, with the calls of its own routines followed. What cannot be read gives a diagnostic.
 * With `isBounded`, reading stops where the record would outgrow a server's heap.
 */
export async function readSql(text: string, dialect: Dialect = "generic", isBounded = true): Promise<Script> {
  if (text.length > MAX_LENGTH) {
    const message = `the SQL is longer than the limit of ${MAX_LENGTH} characters`;
    return assembleScript(
      [{ line: 1, untraced: gapOf("unreadable", message) }],
      [{ code: "HW-SQL-002", severity: "error", message, line: 1 }],
    );
  }
  const reading = await readText({ text, dialect }, undefined, isBounded);
  const { defined, calls } = reading.routines;
  const script = assembleScript(reading.statements, reading.diagnostics);
  if (!syntaxOf(dialect).lateralAliases) script.noLateralAliases = true;
  if (reading.repeats?.isFull) script.isCut = true;
  if (reading.placeholders.length > 0) script.placeholders = reading.placeholders;
  if (syntaxOf(dialect).insertsFillAll) script.insertsFillAll = true;
  if (syntaxOf(dialect).renamesDuplicates) script.renamesDuplicates = true;
  if (syntaxOf(dialect).ownSchemaFirst.length > 0) script.ownSchemaFirst = true;
  if (calls.size > 0) script.calls = [...calls.values()];
  if (reading.columnTags.length > 0) script.columnTags = reading.columnTags;
  if (reading.descriptions.length > 0)
    script.descriptions = reading.descriptions.map((description) => ({
      ...description,
      text: redact(description.text),
    }));
  if (defined.length === 0) return script;

  noteTraits(reading);
  for (const routine of defined) routine.text = redactSource(routine.text, false);
  script.routines = defined;
  const routines = groupBy(defined, ({ name }) => lastPart(name));
  if (script.isCut || !script.calls?.some(({ name }) => routines.has(name))) return script;
  const callsOf = groupBy(script.calls, ({ name }) => name);
  const library: RoutineLibrary = {
    named: (name) => routines.get(name) ?? [],
    synonyms: () => [],
    callers: (name, which, most) =>
      (callsOf.get(name) ?? [])
        .filter(({ passesRows }) => passesRows || which === "all")
        .slice(0, most)
        .map((call) => ({ ...call, text, dialect })),
  };
  return withCallsFollowed(script, { text, dialect }, library);
}

/** The script of `source`, which must not have been cut short, read again with the callees and callers in `library`. */
export async function withCallsFollowed(script: Script, source: SourceText, library: RoutineLibrary): Promise<Script> {
  const { followCalls } = await import("./routines/follow.ts");
  const { statements, diagnostics } = await followCalls(source, script.routines ?? [], library, readText);
  return { ...script, ...assembleScript(statements, diagnostics) };
}

async function readText(
  { text, dialect }: SourceText,
  routines = new Routines(dialect),
  isBounded = false,
): Promise<Reading> {
  const syntax = syntaxOf(dialect);
  const reading: Reading = {
    statements: [],
    diagnostics: [],
    refusals: [],
    globalTemporaries: [],
    descriptions: [],
    columnTags: [],
    placeholders: [],
    transfers: {},
    temporaryTables: new Set(),
    routines,
    assignments: 0,
    loopBudget: text.length + SPARE_LOOP_TOKENS,
    quotedBudget: (text.length + 1024) * MAX_QUOTING,
  };
  if (text.length > LARGE_TEXT) reading.repeats = new Repeats(isBounded ? MAX_KEPT : Number.POSITIVE_INFINITY);
  if (/\blanguage\s+yaml\b/i.test(text)) reading.readMetricView = (await import("./ddl/metric-view.ts")).readMetricView;
  const tokens = lexWindow(withVariables(text, syntax), syntax);
  readStatements(new Parser(tokens, syntax, reading));
  makeUnusedGlobalsLasting(reading);
  if (reading.refusals.length === 0) tokens.release();
  else await (await import("./grammars/recover-tables.ts")).recoverTables(reading.refusals);
  return reading;
}
