import type { LocalDiagnostic } from "./diagnostic.ts";
import { type Gap, gapOf } from "./gap.ts";
import type { Output, Query, WithClause } from "./query.ts";
import type { Call, Namespace, Routine } from "./routine.ts";

export const TABLE_TYPES = ["TABLE", "VIEW", "STREAMING_TABLE", "PATH"] as const;
export type TableType = (typeof TABLE_TYPES)[number];

export interface TableMention {
  name: string;
  line: number;
  path?: true;
}

export interface WriteTarget extends TableMention {
  /**
   * - `create`: the query gives all the table's columns and rows (CREATE … AS, SELECT INTO, CLONE, LIKE).
   * - `declare`: columns and no rows, from `columns`, or else in the shape of the query.
   * - `insert`, `update`: rows or values for some columns. MERGE is one write for each WHEN.
   * - `delete`: the query only picks rows.
   * - `alter`: changes the known columns. Its query, if any, gives those that the table computes from its others.
   */
  mode: "create" | "declare" | "insert" | "update" | "delete" | "alter";
  temporary?: true;
  type?: TableType;
  location?: string;
  comment?: string;
}

export interface Write extends WriteTarget {
  query?: Query;
  /** The column list of an INSERT, a view or a declaration. */
  columns?: string[];
  /** Outputs go to the columns of their own names: UPDATE's SET, `INSERT … BY NAME`, MERGE's `SET *`. */
  byName?: true;
  /** With `create`: one of several flows into a streaming table, which has the columns of them all. */
  widens?: true;
  /** `PARTITION (day = '2024-05-01')`: filled from these, and skipped when the query is mapped by position. */
  partition?: Output[];
  /** With `byName`: outputs that the target lacks are left out, as by MERGE's `SET *` without schema evolution. */
  dropsExtra?: true;
  /** `PARTITION (day)` with no column list: the query's last columns fill these. */
  lastColumns?: string[];
  /** `COPY t (a, b) FROM 'file'`: each listed column gets an edge, although the source's columns are not known. */
  expandsStar?: true;
  /** A declaration's identity and computed columns, which an INSERT with no column list passes over. `*` leaves out those that are `hidden`. */
  generated?: { name: string; computed: boolean; hidden?: true }[];
  /** What the types of its listed or added columns declare, each path from its column on: `address.city`. */
  fields?: string[];
  /** The words of its expectations, partitioning and clustering. Those that are columns must stay. */
  needs?: string[];
  /** `retype` lists the struct columns whose fields change in a way that is not followed. */
  alter?: { retype?: string[]; add?: string[]; drop?: string[]; rename?: [string, string][] };
}

interface StatementBase {
  line: number;
  /** Where its lines are, if a call brought it in from another file. */
  file?: string;
  /** The routine or trigger that it is part of, as a key that tells it from the file's others. */
  routine?: string;
  /** The schema of the view, routine or trigger that it is part of, where its script has `ownSchemaFirst`. */
  schema?: string;
  /** `USE` and `SET search_path`: where shorter names are looked for from here on. */
  use?: Namespace;
  /** Tables dropped, which ends the life of a temporary one. */
  drops?: string[];
  /** Why some or all of it could not be followed: a syntax error, dynamic SQL, a call to a procedure. */
  untraced?: Gap;
}

/** One statement, as a reader gives it. Its CTEs are shared by all its writes and its query. */
export interface ParsedStatement extends StatementBase, WithClause {
  writes?: Write[];
  /** A bare SELECT. */
  query?: Query;
}

/** All that the DAG needs of a statement. */
export interface StatementOutline extends StatementBase {
  /** Each name once, at its first mention. */
  reads: TableMention[];
  /** In the order of the statement's own `writes`. */
  writes: WriteTarget[];
  returnsRows?: true;
}

/** What `COMMENT ON` or its kin says of a table or a column. */
export interface Description {
  table: string;
  column?: string;
  text: string;
}

/** A tag, or `masked` for a masking policy, that DDL puts on a column. */
export interface ColumnTag {
  table: string;
  column: string;
  tag: string;
}

/** A `${x}` that stands where a column or a whole expression could. */
export interface Placeholder {
  name: string;
  line: number;
}

/** The edge record of some SQL, or of other code that has been lowered to statements. */
export interface Script {
  outline: StatementOutline[];
  /** In the order of `outline`. Packed as JSON text they take a quarter of the memory, and a DAG never opens them. */
  statements: ParsedStatement[] | string;
  diagnostics: LocalDiagnostic[];
  /** What it was read from. Only `resolve` sets it. */
  text?: string;
  /** Its dialect does not let an output or a WHERE use the alias of another output. */
  noLateralAliases?: true;
  /** Reading stopped at the limit on its size. */
  isCut?: true;
  placeholders?: Placeholder[];
  /** Its dialect refuses an INSERT with no column list and fewer values than the table has columns. */
  insertsFillAll?: true;
  /** Its dialect gives a new table's second column of one name another name, where others refuse it. */
  renamesDuplicates?: true;
  /** In its dialect a view, routine or trigger looks for a table in its own schema first. */
  ownSchemaFirst?: true;
  routines?: Routine[];
  calls?: Call[];
  descriptions?: Description[];
  columnTags?: ColumnTag[];
}

export function packed(script: Script): Script {
  if (typeof script.statements === "string") return script;
  // The outline is copied, since a name that was sliced from the source would keep all of the source in memory.
  const { statements, ...rest } = script;
  return { ...JSON.parse(JSON.stringify(rest)), statements: JSON.stringify(statements) };
}

/** Whether it changes the rows of a lasting table that is there already. */
export function isChange({ mode, temporary, path }: WriteTarget): boolean {
  return (mode === "insert" || mode === "update" || mode === "delete") && !temporary && !path;
}

/** The names of the temporary tables that some statements, or their outlines, write. */
export function temporariesOf(statements: readonly { writes?: readonly WriteTarget[] }[]): Set<string> {
  return new Set(
    statements.flatMap(({ writes = [] }) => writes.flatMap(({ name, temporary }) => (temporary ? name : []))),
  );
}

export function statementsOf({ statements }: Script): ParsedStatement[] {
  return typeof statements === "string" ? JSON.parse(statements) : statements;
}

/** `total GENERATED ALWAYS AS (net + tax)`, for a format that takes only the names of a declaration's columns. */
export function computedColumnGaps({ generated = [] }: Pick<Write, "generated">): Gap[] {
  return generated.flatMap(({ name, computed }) =>
    computed ? gapOf("unsupported", `column ${name} is computed by the table itself`) : [],
  );
}
