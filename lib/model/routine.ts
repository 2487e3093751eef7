import type { Dialect } from "./options.ts";

/** Where shorter names are looked for: what `USE` and `SET search_path` set. */
export interface Namespace {
  catalog?: string;
  schemas?: string[];
}

/** Something that SQL defines in one place and uses by name in others. A call reads `text` again, with its arguments. */
export interface Routine {
  /** A `synonym` stands for a table or another routine, a `type` is a table type, and a `package` a specification. */
  kind: "procedure" | "function" | "synonym" | "type" | "package";
  /** Dotted, with its package and the namespace in use. */
  name: string;
  dialect: Dialect;
  line: number;
  /** From the word PROCEDURE or FUNCTION to its end. For a synonym, the name that it stands for. */
  text: string;
  /** The names of its parameters, or of a type's columns. */
  parameters: string[];
  namespace?: Namespace;
  /** The package or routine that it is declared in, with what that declares before its first routine. */
  parent?: { name: string; text: string; line: number };
  /** The last parts of the names that it calls. */
  calls?: string[];
  /** It is a synonym that every schema sees. */
  isPublic?: true;
  /** It is a function whose body is one query. */
  isQuery?: true;
  hasOutParameters?: true;
  hasLastingWrites?: true;
  hasGaps?: true;
  /** It reads a variable of its package that another routine fills, which a call does not see. */
  readsShared?: true;
  /** Its language, where that is not SQL. */
  language?: string;
  /** It writes a lasting table, returns rows to the client, or has a gap. */
  hasEffects?: true;
  /** What it touches depends on its caller: it is a trigger's, builds SQL, or uses a temporary table that it does not make. */
  needsCaller?: true;
  /** It makes a temporary table that outlives the call. */
  leavesTemporaries?: true;
}

export interface DeclaredRoutine extends Routine {
  /** Absent for a routine of the text that is being read. */
  file?: string;
}

/** A call of what may be a routine of the project. */
export interface Call {
  /** The last part of its name. */
  name: string;
  /** The same, of the routine that makes the call. */
  within?: string;
  /** Rows may go in with it: a variable that a table filled, a parameter, a column, or a temporary table. */
  passesRows?: true;
}

export interface SourceText {
  /** Absent where it is read on its own. */
  file?: string;
  dialect: Dialect;
  text: string;
}

/** A call, and all of the file that makes it. */
export type Caller = Call & SourceText;

/** A project's routines, by the last part of their names. */
export interface RoutineLibrary {
  named(name: string): readonly DeclaredRoutine[];
  /** The same of synonyms alone, which is a cheaper question. */
  synonyms(name: string): readonly DeclaredRoutine[];
  /** Up to `most` calls of that name: all of them, or only those that pass rows. */
  callers(name: string, which: "all" | "passing", most: number): readonly Caller[];
  defaultSchema?: string;
}
