import type { Calls } from "./calls.ts";
import type { Gap } from "./gap.ts";

/**
 * What a reader keeps of a query: scopes, projections and the columns that they mention. Every name is lower case and
 * unquoted. Readers lower richer syntax onto these few shapes, so the tracer knows no dialect.
 */

/** `o.address.city` is `["o", "address", "city"]`; the tracer tells the table from the column and its fields. */
export type ColumnPath = string[];

/** How an expression takes one column that it mentions, where fields are concerned. */
export interface RefUse {
  /** The field that is read, below any that the path itself names: `doc:a.b`, `json_value(doc, '$.a.b')`. */
  field?: string;
  /** The field of the expression's value that it goes into: `struct(x AS a)`. */
  into?: string;
  /** It arrives with its own fields as they were, as through `parse_json` or UNNEST. */
  intact?: true;
}

export interface Expression {
  line: number;
  /** In the order written, without lambda parameters, date parts, type names or argument names. */
  refs: ColumnPath[];
  /** One for each of `refs`. It means nothing once they have been added to or thinned. */
  uses?: RefUse[];
  /** The fields of its value into which no column goes: `struct(1 AS version)`. */
  constantFields?: string[];
  /** The calls around each of `refs`, and around each of `subqueries`. Those past the end of a list have none. */
  within?: Calls[];
  subqueriesWithin?: Calls[];
  /** As written. Absent for a bare column, which is a copy, and for clauses. */
  text?: string;
  /**
   * A 31-bit hash of the operators, functions and literals, and of where the columns and subqueries stand among them.
   * It leaves out their names, as well as spacing, case and comments. Absent for a bare column.
   */
  fingerprint?: number;
  /** `(SELECT max(x) FROM t)`, `a IN (SELECT …)`: what they select goes into the value. */
  subqueries?: Query[];
  /** `EXISTS (SELECT …)`: they are read, but what they select does not matter. */
  exists?: Query[];
  /** `to_json(t.*)`, `struct(*)`, `COLUMNS('^a')`. Not `count(*)`. */
  stars?: Star[];
  /** `OVER w` */
  windows?: string[];
}

export interface Output extends Expression {
  /** The alias, or the column's own name inside a cast or parentheses. A bare column needs none. */
  name?: string;
}

export interface Star {
  star: true;
  line: number;
  /** `t.*`, or a struct column's `t.address.*`. */
  of?: ColumnPath;
  except?: string[];
  /** In an expression: `sha2(to_json(t.*))`. */
  within?: Calls;
  /** It is an error for `except`, `replace` or `rename` to name a column that is not there, as in SQL but not a DataFrame's drop. */
  strict?: true;
  /** `REPLACE (cost * rate AS cost)` */
  replace?: Output[];
  /** `RENAME (ttl AS title)` is `[["ttl", "title"]]`. */
  rename?: [string, string][];
  /** Keeps the columns that match this regular expression: `COLUMNS('^a')`, `* ILIKE 'a%'`. */
  pattern?: string;
  /** Leaves out the columns that the other outputs mention, as PIVOT and UNPIVOT do. */
  unused?: true;
  /** Columns that cannot be named, all made from this expression: `f(x).*`, `PIVOT … IN (ANY)`, `UNNEST(structs)`. */
  value?: Expression;
  /**
   * With `value`: such columns may not exist at all, as for `UNNEST(a) AS x`, where `x.f` is a field of `a`. They
   * answer a name only when nothing else could, or when `pattern` spells it, and `*` does not list them.
   */
  lastResort?: true;
  /** With `value`: the columns are its fields. */
  fields?: true;
  /** `min(COLUMNS(*))`: `value` is computed once for each column of its own star, and keeps that column's name. */
  each?: true;
  /** It copies a whole table, so it has the hidden columns too. */
  withHidden?: true;
}

export type Projection = Output | Star;

export const INDIRECT_USES = ["filter", "join", "group", "sort"] as const;
export type IndirectUse = (typeof INDIRECT_USES)[number];

/** WHERE, HAVING, QUALIFY, ON, GROUP BY, ORDER BY and their kin. A name here may be one of the select's own aliases. */
export interface Clause extends Expression {
  use: IndirectUse;
  /** `GROUP BY 1, 2`, counting from 1. */
  ordinals?: number[];
  /** HAVING or QUALIFY, not WHERE. */
  afterOutputs?: true;
  /** Its columns must be there, and it makes no edge: `repartition("day")`. */
  onlyNames?: true;
}

interface SourceBase {
  line: number;
  alias?: string;
  /** `t (a, b)` renames the first columns. */
  columns?: string[];
  /** Joins to the sources before it in the list. */
  using?: string[];
  natural?: true;
  /** `FROM a, b JOIN c USING (k)`: `b` starts a join of its own, whose USING and NATURAL cannot see `a`. */
  apart?: true;
  /** The right side of a semi or anti join: clauses can see it, outputs cannot. */
  filterOnly?: true;
}

export interface TableSource extends SourceBase {
  kind: "table";
  /** Dotted, as in `sales.orders`. A path is exactly as written. */
  name: string;
  path?: true;
  /** Set by `assembleScript` where the name is a CTE in scope. */
  cte?: true;
  /** The target of an UPDATE, DELETE or MERGE: in scope, but not a read. */
  target?: true;
}

/** A subquery. UNNEST, FLATTEN, LATERAL VIEW, PIVOT and VALUES are lowered to one. */
export interface QuerySource extends SourceBase {
  kind: "query";
  query: Query;
  /** It can see the sources before it. */
  lateral?: true;
}

export type Source = TableSource | QuerySource;

export interface Cte {
  name: string;
  columns?: string[];
  query: Query;
  /** Set by `assembleScript` where it reads itself, directly or through a later CTE. */
  recursive?: true;
}

export interface WithClause {
  ctes?: Cte[];
  /** `WITH RECURSIVE` */
  recursive?: true;
}

interface QueryBase extends WithClause {
  clauses?: Clause[];
  /** A 31-bit hash of whatever else decides the rows: DISTINCT, LIMIT, kinds of join, set operators. */
  fingerprint?: number;
}

export interface Select extends QueryBase {
  kind: "select";
  /** Joins are flattened, left to right. */
  from: Source[];
  outputs: Projection[];
  /** `WINDOW w AS (PARTITION BY a ORDER BY b)`, by `name`. */
  windows?: Output[];
  /** `SELECT DISTINCT`: every output decides the rows, whether or not it is passed on. */
  distinct?: true;
  /** As a subquery, it stands for this variable, and gives way to a column that is known to have that name. */
  variable?: string;
}

/** UNION, INTERSECT, EXCEPT, or the rows of VALUES. A chain is one flat list. */
export interface SetOperation extends QueryBase {
  kind: "set";
  branches: Query[];
  byName?: true;
  /** With `byName`, where not all columns are kept: those of every branch, those of the first, or those listed. */
  keeps?: "shared" | "first" | string[];
  /** With `byName`: it is an error for a branch to lack a column of another. */
  strict?: true;
}

/** Rows made from these sources in a way that cannot be followed: table edges only, and listed as untraced. */
export interface Opaque extends QueryBase {
  kind: "opaque";
  line: number;
  from: Source[];
  gap: Gap;
}

export type Query = Select | SetOperation | Opaque;
