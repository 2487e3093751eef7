/** Keeps track of which routine each statement belongs to, where it is defined or where a call reads it again. */

import { redactSource } from "../../model/credentials/redact.ts";
import { gapOf } from "../../model/gap.ts";
import { lastPart, qualifierPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import type { Dialect } from "../../model/options.ts";
import type { Call, DeclaredRoutine, Namespace, Routine, RoutineLibrary } from "../../model/routine.ts";
import type { ParsedStatement } from "../../model/script.ts";
import type { Parser } from "../parser.ts";
import type { Block } from "../scripts/block.ts";
import type { Variable } from "../scripts/variables.ts";
import type { Invocation } from "./invoke.ts";
import type { Specification } from "./packages.ts";
import type { Parameter } from "./parameters.ts";
import { shareAssignments } from "./shared-variables.ts";

/** What a call gives a routine. */
export interface Binding {
  /** By position, or by the parameter's name. `table` is a table that is passed whole. */
  arguments: { name?: string; variable: Variable; table?: string; fields?: [string, Variable][] }[];
  trigger?: { table: string; renamed: string[] };
}

/** One reading of a routine's body. */
export interface Frame {
  routine: DeclaredRoutine;
  /** Set where a call reads it. */
  binding?: Binding;
  caller?: Frame;
  block?: Block;
  parameters: Parameter[];
  /** The temporary tables that hold what it returns, and the names that RETURNS TABLE gives their columns. */
  results: string[];
  resultColumns?: string[];
}

/** A routine being read where it is defined, from the offset `start` of its parser's text. */
interface Definition extends Frame {
  p: Parser;
  start: number;
  end: number;
  /** Where the first routine inside it starts. */
  membersStart?: number;
}

export interface Origin {
  frame: Frame | undefined;
  namespace: Namespace | undefined;
}

const MAX_PRELUDE = 20_000;
const MAX_CALL_DEPTH = 24;

export const keyOf = ({ name, line }: Pick<Routine, "name" | "line">): string => `${name} ${line}`;

/** All that one reading knows of routines. */
export class Routines {
  readonly defined: Routine[] = [];
  readonly calls = new Map<string, Call>();
  /** Only for the statements inside routines, or for all where there is a library. */
  readonly origins = new Map<ParsedStatement, Origin>();
  /** The frames that calls have made. */
  readonly invoked: Frame[] = [];
  /** The results of the functions that have been read, by what they were given. */
  readonly results = new Map<string, Invocation>();
  readonly specifications = new Map<string, Specification | undefined>();
  readonly dialect: Dialect;
  readonly library: RoutineLibrary | undefined;
  /** The last parts of the routines to read at every call, because their own writes are wanted. */
  readonly sought: ReadonlySet<string>;
  /** Characters of routines that calls may still read. */
  private budget = 2_000_000;
  /** Why a call was not followed, if one was past a limit. */
  overLimit: string | undefined;
  /** The file being read, and the names of built-in functions that it defines again. */
  readonly file: string | undefined;
  readonly redefines = new Set<string>();
  frame: Frame | undefined;
  private readonly open: Definition[] = [];
  private trigger: { p: Parser; block: Block; key: string; table: string } | undefined;

  constructor(dialect: Dialect, library?: RoutineLibrary, sought: ReadonlySet<string> = new Set(), file?: string) {
    this.file = file;
    this.dialect = dialect;
    this.library = library;
    this.sought = sought;
  }

  /** Whether a call, and not the text itself, is being read. */
  get isInCall(): boolean {
    return callOf(this.frame) !== undefined;
  }

  /** The key of the routine or trigger whose definition is being read, whatever that has called. */
  get enclosing(): string | undefined {
    const definition = this.open.findLast((frame) => callOf(frame) === undefined);
    return definition ? keyOf(definition.routine) : this.trigger?.key;
  }

  /** The schema of the routine or trigger that is being read, where its name has one. */
  get schema(): string | undefined {
    const routine = this.frame?.routine;
    const name = routine?.parent?.name ?? routine?.name ?? this.trigger?.table;
    return name === undefined ? undefined : qualifierPart(name);
  }

  /** The block of `p` is the body of a trigger on `table`. */
  enterTrigger(p: Parser, table: string): void {
    if (!this.isInCall)
      this.trigger = { p, block: p.block, table, key: keyOf({ name: table, line: p.statement.line }) };
  }

  /** Starts the frame of a routine whose first word is the token `first`. `parent` is the one that declares it. */
  define(p: Parser, kind: Routine["kind"], name: string, first: number, parent: Frame | undefined): Frame {
    const start = p.tokens.starts[first] ?? 0;
    const { namespace } = p.reading;
    const routine: Routine = {
      kind,
      name: parent ? `${parent.routine.name}.${name}` : qualified(name, namespace),
      dialect: this.dialect,
      line: p.tokens.lines[first] ?? 1,
      text: "",
      parameters: [],
      ...(namespace && { namespace }),
    };
    const outer = this.open.find((definition) => definition === parent && definition.p === p);
    if (outer) {
      outer.membersStart ??= start;
      const text =
        outer.membersStart - outer.start < MAX_PRELUDE ? p.tokens.text.slice(outer.start, outer.membersStart) : "";
      routine.parent = { name: outer.routine.name, text: redactSource(text, false), line: outer.routine.line };
    }
    const definition = {
      routine,
      caller: this.frame,
      block: p.block,
      parameters: [],
      results: [],
      p,
      start,
      end: start,
    };
    this.open.push(definition);
    this.frame = definition;
    return definition;
  }

  /** Counts one more reading of `routine` from here, and says whether that is within the limits. */
  chargeReading(routine: Routine): boolean {
    this.budget -= routine.text.length + (routine.parent?.text.length ?? 0) + 100;
    if (this.budget >= 0 && chainOf(this.frame).length < MAX_CALL_DEPTH) return true;
    this.overLimit ??= `the call of ${routine.name} is past the limit on calls that one file may lead to`;
    return false;
  }

  /** Offers a routine to callers. */
  declare(routine: Routine): void {
    if (this.isInCall) return;
    this.defined.push(routine);
    this.redefines.add(routine.name);
  }

  /** After each statement of `p`, and at its end: finishes the definitions whose blocks have been left. */
  settle(p: Parser, hasMoved: boolean, block: Block | undefined): void {
    if (this.trigger?.p === p && !isInside(block, this.trigger.block)) this.trigger = undefined;
    if (this.open.length === 0) return;
    if (hasMoved)
      for (const definition of this.open) if (definition.p === p) definition.end = p.tokens.ends[p.at - 1] ?? 0;
    for (let last = this.open.at(-1); last?.p === p && !isInside(block, last.block); last = this.open.at(-1)) {
      last.routine.text = p.tokens.text.slice(last.start, last.end);
      if (last.block) endBlock(p, last.routine, last.block);
      this.frame = last.caller;
      this.open.pop();
    }
  }

  noteCall(name: string, passesRows: boolean): void {
    if (this.library) return;
    const routine = this.frame?.routine;
    const within = routine && lastPart(routine.name);
    const key = `${name} ${within}`;
    if (passesRows || !this.calls.has(key))
      this.calls.set(key, { name, ...(within !== undefined && { within }), ...(passesRows && { passesRows }) });
    if (routine && !routine.calls?.includes(name)) routine.calls = [...(routine.calls ?? []), name];
  }
}

function endBlock(p: Parser, routine: Routine, block: Block): void {
  if (block.readsShared) routine.readsShared = true;
  const [missed] = block.outer ? shareAssignments(block, block.outer) : [];
  const reason = `${routine.name} fills ${missed}, which a routine before it reads; that read has no edge from here`;
  if (missed !== undefined) p.keep({ line: routine.line, untraced: gapOf("unsupported", reason, missed) });
}

/** The innermost call that `frame` is, or is inside. */
export function callOf(frame: Frame | undefined): Frame | undefined {
  let current = frame;
  while (current && !current.binding) current = current.caller;
  return current;
}

export function chainOf(frame: Frame | undefined): Frame[] {
  const chain: Frame[] = [];
  for (let current = frame; current; current = current.caller) chain.push(current);
  return chain;
}

function isInside(innermost: Block | undefined, block: Block | undefined): boolean {
  for (let current = innermost; current; current = current.outer) if (current === block) return true;
  return false;
}
