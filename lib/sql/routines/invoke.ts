/** A call reads its routine's text again, with the parameters bound. `slices.ts` later keeps what each side needs. */
import { lastPart } from "../../model/names.ts";
import type { DeclaredRoutine } from "../../model/routine.ts";
import type { ParsedStatement } from "../../model/script.ts";
import { syntaxOf } from "../dialects.ts";
import { lexWindow } from "../lexer.ts";
import { Parser } from "../parser.ts";
import { renameTables } from "../renaming.ts";
import { Block } from "../scripts/block.ts";
import { readStatements } from "../scripts/script.ts";
import { type Binding, chainOf, type Frame } from "./frames.ts";

/** A frame that has been read, and the statements that it gave. */
export interface Invocation {
  frame: Frame;
  statements: ParsedStatement[];
}

export function isSought(p: Parser, { name }: DeclaredRoutine): boolean {
  return p.reading.routines.sought.has(lastPart(name));
}

/** Gives nothing where the routine is running already, or past a limit. */
export function invoke(p: Parser, routine: DeclaredRoutine, binding: Binding): Invocation | undefined {
  const { reading } = p;
  const { routines, namespace, statements, diagnostics } = reading;
  const caller = routines.frame;
  const chain = chainOf(caller);
  if (chain.some((frame) => frame.routine.name === routine.name && frame.routine.line === routine.line))
    return undefined;
  if (!routines.chargeReading(routine)) return undefined;

  const frame: Frame = { routine, binding, caller, parameters: [], results: [] };
  const [start, faults] = [statements.length, diagnostics.length];
  const temporaries = new Map(reading.temporaries);
  routines.invoked.push(frame);
  routines.frame = frame;
  reading.namespace = routine.namespace;
  const outer = enclosingBlock(p, routine, chain);
  const inner = parserOf(p, routine, routine);
  inner.block = outer;
  inner.invoked = frame;
  readStatements(inner);
  routines.frame = caller;
  reading.namespace = namespace;
  // Its faults are reported where it is defined.
  diagnostics.length = faults;
  const invocation = { frame, statements: statements.slice(start) };
  endLocalTables(p, invocation, temporaries);
  if (frame.block) shareUserVariables(inner, frame.block, p.block);
  return invocation;
}

export function parserOf(
  p: Parser,
  { dialect }: DeclaredRoutine,
  { text, line }: { text: string; line: number },
): Parser {
  const syntax = syntaxOf(dialect);
  p.reading.quotedBudget += text.length * 4;
  p.reading.loopBudget += text.length;
  return new Parser(lexWindow(`create ${text}`, syntax, line), syntax, p.reading);
}

/** What the routine sees besides its own variables: those of its package, or of the routine that declares it. */
function enclosingBlock(p: Parser, routine: DeclaredRoutine, chain: readonly Frame[]): Block {
  const block = new Block();
  const { parent } = routine;
  let outer = parent && chain.find((frame) => frame.routine.name === parent.name)?.block;
  if (parent?.text && !outer) {
    const prelude = parserOf(p, routine, parent);
    readStatements(prelude);
    outer = prelude.block;
  }
  if (outer) block.inherit(outer);
  shareUserVariables(p, p.block, block);
  block.declaring = true;
  return block;
}

/** MySQL's `@x` belongs to the session. */
function shareUserVariables(p: Parser, from: Block, to: Block): void {
  if (!p.syntax.variablesHideColumns) return;
  for (const [name, variable] of from.variables) if (name.startsWith("@")) to.variables.set(name, variable);
}

/** Its table variables, table-valued parameters and `#tables` end with it, and leave the caller's as they were. */
function endLocalTables(
  p: Parser,
  { frame, statements }: Invocation,
  before: NonNullable<Parser["reading"]["temporaries"]>,
): void {
  const { reading } = p;
  const passed = new Set(frame.binding?.arguments.map(({ table }) => table));
  const names = new Map<string, string>();
  for (const statement of statements) {
    const made = (statement.writes ?? []).filter(
      ({ name, temporary, mode }) =>
        temporary &&
        !names.has(name) &&
        (isTableVariable(name) ||
          frame.parameters.some((parameter) => parameter.name === name) ||
          (/^#[^#]+$/.test(name) &&
            (mode === "create" || mode === "declare") &&
            !(before.has(name) && readsItself(statement, name)))),
    );
    for (const { name } of made) names.set(name, `${name}#${++reading.assignments}`);
    if (names.size === 0) continue;
    // `@ids` may be both the caller's table and the parameter that it fills.
    const isBinding = made.some(({ name }) => passed.has(name));
    if (!isBinding) renameTables(statement, (name) => names.get(name));
    else for (const write of made) write.name = names.get(write.name) ?? write.name;
  }
  frame.results = frame.results.map((name) => names.get(name) ?? name);
  for (const name of names.keys()) {
    const earlier = before.get(name);
    if (earlier) reading.temporaries?.set(name, earlier);
    else reading.temporaries?.delete(name);
  }
}

const isTableVariable = (name: string): boolean => /^@[^#]+$/.test(name);

/** `TRUNCATE TABLE #t` declares it again in its own shape. */
function readsItself({ writes = [] }: ParsedStatement, name: string): boolean {
  return writes.some(
    ({ query }) => query?.kind === "select" && query.from[0]?.kind === "table" && query.from[0].name === name,
  );
}

/** Passes on a gap that may hide some of what a routine returns. */
export function noteGaps(p: Parser, { frame, statements }: Invocation): void {
  const gap = statements.find(({ untraced }) => untraced)?.untraced;
  if (gap) p.statement.untraced ??= { ...gap, reason: `in ${frame.routine.name}, ${gap.reason}` };
}
