import type { LocalDiagnostic } from "../model/diagnostic.ts";
import { type GapKind, gapOf } from "../model/gap.ts";
import { namespaceAfter } from "../model/namespace.ts";
import type { Output, Query, Select } from "../model/query.ts";
import type { Namespace } from "../model/routine.ts";
import type { ColumnTag, Description, ParsedStatement, Placeholder, Write } from "../model/script.ts";
import type { Transfers } from "./clients/transfers.ts";
import { Cursor, Unreadable } from "./cursor.ts";
import { computingWrite } from "./ddl/derived.ts";
import type { Syntax } from "./dialects.ts";
import type { PathCandidate } from "./from/implicit-unnest.ts";
import { MAX_EXPANSION } from "./limits.ts";
import type { Into } from "./queries/into.ts";
import type { Frame, Routines } from "./routines/frames.ts";
import { Block } from "./scripts/block.ts";
import type { Repeats } from "./scripts/repeats.ts";
import { noteTemporary, type Temporary } from "./scripts/temporaries.ts";
import type { Tokens } from "./tokens.ts";

/** A statement that could not be read, and its tokens from `first` up to `end`. */
export interface Refusal {
  p: Parser;
  first: number;
  end: number;
  statement: ParsedStatement;
}

/** What a file's statements share, those inside quoted bodies included. */
export interface Reading {
  statements: ParsedStatement[];
  diagnostics: LocalDiagnostic[];
  refusals: Refusal[];
  /** Set for a large text. */
  repeats?: Repeats;
  transfers: Transfers;
  /** What USE has set so far. */
  namespace?: Namespace;
  /** Set where the text may hold one, since it needs a YAML parser. */
  readMetricView?: (p: Parser) => Query;
  /** Numbers the temporary tables that hold variables. */
  assignments: number;
  /** The temporary tables that exist now, each with its definition. */
  temporaries?: Map<string, Temporary>;
  /** All that have been made and are no variables, so that a routine could use them. */
  temporaryTables: Set<string>;
  /** The names of prepared statements, which are traced where they are prepared. */
  prepared?: Set<string>;
  routines: Routines;
  /** The definitions of global temporary tables, where those stay in the database for other scripts to use. */
  globalTemporaries: Write[];
  descriptions: Description[];
  columnTags: ColumnTag[];
  placeholders: Placeholder[];
  /** Characters of SQL that may still be read out of strings, since one variable can be run many times. */
  quotedBudget: number;
  /** Tokens of loops that may still be read again. */
  loopBudget: number;
}

export class Parser extends Cursor {
  readonly reading: Reading;
  block = new Block();
  /** How many strings this text is inside. */
  quoting = 0;

  /** The call that the first routine of this text is read for. */
  invoked: Frame | undefined;

  statement: ParsedStatement = { line: 1 };
  /** How many selects the cursor is inside, and the queries that are to have the sources of the outermost. */
  selects = 0;
  readonly awaitingSources: Select[] = [];
  /** Writes that follow from this statement, each as one of its own. */
  readonly followUps: Write[] = [];
  into: Into | undefined;
  /** What was read leads into the next statement, as `IF x THEN` does, so no semicolon is due. */
  continues = false;
  /** In ON DUPLICATE KEY UPDATE, the name of the row that `VALUES(a)` reads. */
  refusedRow: string | undefined;
  /** Lambda parameters in scope, innermost last. */
  readonly parameters: string[] = [];
  /** Outputs that aggregate, for GROUP BY ALL. */
  readonly aggregates: Output[] = [];
  /** `WITH a + b AS total`, for the queries being read. */
  readonly namedExpressions: Output[] = [];
  /** The aliases that ARRAY JOIN and `(a + b AS total)` give, for the selects being read. */
  readonly innerAliases: Output[] = [];
  /** The token that this statement starts at, and the names in it that no dot follows, once they are needed. */
  statementStart = 0;
  boundNames: Set<string> | undefined;
  readonly pathCandidates: PathCandidate[] = [];
  /** For each earlier statement of a `->>` chain, the temporary table that holds its rows if it is a query. */
  readonly flowResults: (string | undefined)[] = [];
  /** How many queries or writes the cursor is inside. */
  queryDepth = 0;
  /** At this `queryDepth`, an ON that no join is waiting for belongs to the MERGE. */
  joinsEndAt = -1;
  private expansion = 0;
  private readonly lastPlaces = new Map<string, number>();
  private readonly mentioned = new Map<string, boolean>();

  constructor(tokens: Tokens, syntax: Syntax, reading: Reading) {
    super(tokens, syntax);
    this.reading = reading;
  }

  beginStatement(): void {
    this.statement = { line: this.line() };
    this.into = undefined;
    this.selects = 0;
    this.awaitingSources.length = 0;
    this.statementStart = this.at;
    this.boundNames = undefined;
    this.namedExpressions.length = 0;
    this.innerAliases.length = 0;
    this.continues = false;
    this.refusedRow = undefined;
    this.parameters.length = 0;
    this.aggregates.length = 0;
    this.pathCandidates.length = 0;
    this.queryDepth = 0;
    this.joinsEndAt = -1;
    this.expansion = 0;
    this.depth = 0;
    this.deepest = 0;
  }

  /** Keeps the statement if it says anything, and starts another on the same line. */
  flushStatement(): void {
    const { statement } = this;
    if (statement.use) this.reading.namespace = namespaceAfter(this.reading.namespace, statement.use);
    if (statement.writes || statement.query || statement.use || statement.drops || statement.untraced)
      this.keep(statement);
    const { line, writes = [] } = statement;
    for (const write of this.reading.temporaries ? writes : []) {
      const computed = this.reading.temporaries?.get(write.name)?.computed;
      if (computed && write.mode !== "declare") this.followUps.push(computingWrite(this, write, computed, true));
    }
    if (this.followUps.length > 0) for (const write of this.followUps.splice(0)) this.keep({ line, writes: [write] });
    this.statement = { line };
  }

  keep(statement: ParsedStatement): void {
    const { statements, repeats, routines, namespace } = this.reading;
    const { frame, library } = routines;
    if (repeats && !repeats.admit(statement, frame === undefined)) return;
    const routine = routines.enclosing;
    if (routine) statement.routine = routine;
    const schema = this.syntax.ownSchemaFirst.includes(this.quoting > 0 ? "dynamic SQL" : "routine") && routines.schema;
    if (schema && !this.runsAsCaller()) statement.schema ??= schema;
    statements.push(statement);
    if (frame || library) routines.origins.set(statement, { frame, namespace });
  }

  /** Oracle's `AUTHID CURRENT_USER` */
  private runsAsCaller(): boolean {
    return this.syntax.fieldsNeedAlias && this.mentions("authid\\s+current_user");
  }

  /** Reads this text as a part of the statement of `outer`, whose string it is: a fault is placed at that string. */
  asPartOf<Result>(outer: Parser, read: () => Result): Result {
    try {
      const result = read();
      this.take(";");
      if (!this.atEnd()) this.fail("the end of the query");
      return result;
    } catch (error) {
      throw error instanceof Unreadable ? new Unreadable(error.code, error.message, outer.at - 1) : error;
    }
  }

  /** Whether a word comes later, or is anywhere in a text that has more windows. */
  hasLater(word: string): boolean {
    const last = this.lastPlaces.get(word) ?? this.tokens.words.lastIndexOf(word);
    this.lastPlaces.set(word, last);
    return last >= this.at || (this.tokens.rest !== undefined && this.mentions(word));
  }

  /** Whether the whole text has a word. */
  mentions(word: string): boolean {
    const found = this.mentioned.get(word) ?? new RegExp(`\\b${word}\\b(?<!--.{0,200})`, "i").test(this.tokens.text);
    this.mentioned.set(word, found);
    return found;
  }

  override nextWindow(): boolean {
    this.lastPlaces.clear();
    return super.nextWindow();
  }

  write(write: Write): void {
    this.statement.writes ??= [];
    this.statement.writes.push(write);
    if (write.temporary && (write.mode === "create" || write.mode === "declare")) noteTemporary(this, write);
    else if (write.temporary && write.name.startsWith("@")) this.block.foreignTemporaries.add(write.name);
  }

  /** Counts what lowering repeats, so that a short statement cannot make a vast record. */
  expand(count: number): void {
    this.expansion += count;
    if (this.expansion > MAX_EXPANSION)
      this.overLimit(`the statement expands past the limit of ${MAX_EXPANSION} references`);
  }

  /** Counts text that is read again or out of a string, since a short script can run one many times. */
  spend(size: number): void {
    this.reading.quotedBudget -= size;
    if (this.reading.quotedBudget < 0) this.overLimit("the SQL that it runs is many times the size of the file");
  }

  untraced(kind: GapKind, reason: string, subject?: string): void {
    this.statement.untraced ??= gapOf(kind, reason, subject);
  }
}
