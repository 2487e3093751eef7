import type { Dialect } from "../model/options.ts";
import type { Client } from "./clients/commands.ts";
import { words } from "./keywords.ts";

/** How a dialect differs where forms conflict. A form that conflicts with nothing is read in every dialect. */
export interface Syntax {
  /** `"x"` is a string, not a name. */
  doubleQuotedStrings: boolean;
  /** `'it\'s'`. With `guess`, what follows the quote decides. */
  backslashEscapes: boolean | "guess";
  /** `'''x'''` */
  tripleQuotes: boolean;
  /** `$$x$$` */
  dollarQuotes: boolean;
  /** `[order date]` is a name, not an array. With `guess`, its place and content decide. */
  bracketNames: boolean | "guess";
  /** What `#` starts. */
  hash: "comment" | "name" | "operator" | "guess";
  /** `// comment` */
  slashComments: boolean;
  nestedComments: boolean;
  /** What ends a batch when alone on its line. */
  batchEnds: ReadonlySet<string>;
  /** The programs whose commands and variables its scripts may hold. */
  clients: readonly Client[];
  /** The client whose variable `&name` is, where `&` is no operator. */
  ampersands: "sqlplus" | "snowsql" | undefined;
  /** `SEL`, `INS`, `UPD` and `DEL` are keywords, and not only at the start of a statement. */
  abbreviations: boolean;
  /** `@stage/path` is storage, and `$1` is a column of it. */
  stages: boolean;
  /** `t@v3` is a version of `t`, not a table behind a database link. */
  atVersions: boolean;
  /** `my-project.sales.events_*` */
  dashedNames: boolean;
  /** `FROM 'orders'` names a table, not a file. */
  stringNames: boolean;
  /** `doc:customer.name` */
  colonPaths: boolean;
  /** `SELECT a + b AS total, total * 2` */
  lateralAliases: boolean;
  /** `INSERT INTO t SELECT a` is refused where `t` has a second column. */
  insertsFillAll: boolean;
  /** `CREATE TABLE t AS SELECT a, a` is not refused. */
  renamesDuplicates: boolean;
  /** `SELECT FROM t` */
  emptySelects: boolean;
  /** `SELECT total: a + b` */
  prefixAliases: boolean;
  /** `SELECT total = a + b` */
  equalsAliases: boolean;
  /** In `uint256 '0'` any word is a type, since a string is never an alias. */
  typedLiterals: boolean;
  /** What `x -> y` is among a function's arguments. With `guess`, the function and `y` decide. */
  arrow: "lambda" | "json" | "guess";
  /** `dateadd(day, 1, d)` */
  unitsFirst: boolean;
  /** `date_trunc(d, MONTH)` */
  unitsLast: boolean;
  /** `d + 30 DAYS` */
  durations: boolean;
  /** `name.upper()` is `upper(name)`. */
  methodCalls: boolean;
  /** Values that look like columns, beyond the common ones. */
  constants: ReadonlySet<string>;
  /** `FROM t, t.items` unnests a column. With `guess`, only after an alias and with no join condition. */
  implicitUnnest: boolean | "guess";
  /** A subquery in FROM sees the sources before it without LATERAL. */
  implicitLateral: boolean;
  /** `` `(id|ds)?+.+` `` picks columns by a regular expression. */
  regexColumns: boolean;
  /** The name of a pivot's column for the value `'a'` and the aggregate `AS s`. */
  pivotNames: "a_s" | "s_a" | "a, or a_s among several" | "'a'_s";
  /** UNPIVOT puts its value columns before its name column. */
  unpivotValuesFirst: boolean;
  /** The names of the columns of VALUES: a prefix, and the first number. */
  valuesColumns: readonly [prefix: string, first: number];
  /** `WITH c AS (SELECT … FROM t) UPDATE c` changes `t`. */
  updatableCtes: boolean;
  /** `CREATE TABLE t (a int) SELECT b` has both columns. */
  definitionsMatchByName: boolean;
  /** A statement may follow another with no semicolon. */
  optionalSemicolons: boolean;
  /** `->>` chains two statements. With `guess`, only before a word that starts one. */
  flows: boolean | "guess";
  /** `DECLARE a int; b int; BEGIN` */
  declareSections: boolean;
  /** Inside a query a variable is `:x`, so a bare `x` is always a column. */
  colonVariables: boolean;
  /** A variable beats a column of its name. */
  variablesHideColumns: boolean;
  /** In `a, b JOIN c`, the join is between `b` and `c` alone. */
  looseCommas: boolean;
  /** What a one-part name after USE is. */
  use: "schema" | "catalog";
  /** What looks for a table in its own schema first. A trigger is as a routine. */
  ownSchemaFirst: readonly ("view" | "routine" | "dynamic SQL")[];
  /** The definition of a GLOBAL TEMPORARY table outlives the session. */
  keepsTemporaryDefinitions: boolean;
  /** `ALTER TABLE s.a RENAME TO b` leaves the table in `s`. */
  renameKeepsSchema: boolean;
  /** The schema of temporary tables, where a real one could have that name. With `session`, they are always qualified. */
  temporarySchema: "temp" | "session" | undefined;
  /** Words that are never an alias without AS, beyond the common ones. */
  keywords: ReadonlySet<string>;
  /** A field is read only through a table's alias, so any other `a.b` is a package's function or variable. */
  fieldsNeedAlias: boolean;
  /** An alias may stand inside any expression, is seen all over its select, and beats a column of its name. */
  aliasesFirst: boolean;
  /** `a ? b : c`, `quantile(0.9)(x)`, `{day: Date}`, `x IN t`, `USING a, b` and `dictGet('d', 'a', k)` */
  clickhouseExpressions: boolean;
  /** `s3(…)`, `remote(…)` and their kin name where rows are kept, as table functions and after ENGINE. */
  engines: boolean;
  /** `a (INTEGER, FORMAT '99')`, `a NE b`, `RANK(a DESC)` */
  attributes: boolean;
  /** `UPDATE t SET a = s.a WHERE t.k = s.k` reads `s`, though no FROM lists it. */
  implicitTables: boolean;
  /** `INSERT t (1, 2)` needs no VALUES. */
  bareValues: boolean;
  /** The grammar of node-sql-parser that is closest, and whether it was written for this dialect. */
  grammar: Grammar;
  ownGrammar: boolean;
}

export type Grammar = "bigquery" | "mysql" | "postgresql" | "transactsql";

const NONE: ReadonlySet<string> = new Set();

const STANDARD: Syntax = {
  doubleQuotedStrings: false,
  backslashEscapes: false,
  tripleQuotes: false,
  dollarQuotes: false,
  bracketNames: false,
  hash: "operator",
  slashComments: false,
  nestedComments: false,
  batchEnds: NONE,
  clients: [],
  ampersands: undefined,
  abbreviations: false,
  stages: false,
  atVersions: false,
  dashedNames: false,
  stringNames: false,
  colonPaths: false,
  lateralAliases: false,
  insertsFillAll: false,
  renamesDuplicates: false,
  emptySelects: false,
  prefixAliases: false,
  equalsAliases: false,
  typedLiterals: false,
  arrow: "json",
  unitsFirst: true,
  unitsLast: false,
  durations: false,
  methodCalls: false,
  constants: NONE,
  implicitUnnest: false,
  implicitLateral: false,
  regexColumns: false,
  pivotNames: "a_s",
  unpivotValuesFirst: false,
  valuesColumns: ["column", 1],
  updatableCtes: false,
  definitionsMatchByName: false,
  optionalSemicolons: false,
  flows: false,
  declareSections: false,
  colonVariables: false,
  variablesHideColumns: false,
  looseCommas: false,
  use: "schema",
  ownSchemaFirst: [],
  keepsTemporaryDefinitions: false,
  renameKeepsSchema: true,
  temporarySchema: undefined,
  keywords: NONE,
  fieldsNeedAlias: false,
  aliasesFirst: false,
  clickhouseExpressions: false,
  engines: false,
  attributes: false,
  implicitTables: false,
  bareValues: false,
  grammar: "postgresql",
  ownGrammar: false,
};

const HIVE: Partial<Syntax> = {
  clients: ["hive"],
  doubleQuotedStrings: true,
  backslashEscapes: true,
  arrow: "lambda",
  regexColumns: true,
  pivotNames: "a, or a_s among several",
  valuesColumns: ["col", 1],
  renameKeepsSchema: false,
  grammar: "mysql",
};

const SPARK: Partial<Syntax> = {
  ...HIVE,
  lateralAliases: true,
  nestedComments: true,
  dollarQuotes: true,
  colonPaths: true,
  atVersions: true,
  renameKeepsSchema: true,
};

const POSTGRES: Partial<Syntax> = {
  clients: ["psql"],
  typedLiterals: true,
  looseCommas: true,
  dollarQuotes: true,
  nestedComments: true,
  unitsFirst: false,
  constants: words("user"),
  declareSections: true,
};

const TRINO: Partial<Syntax> = {
  insertsFillAll: true,
  typedLiterals: true,
  looseCommas: true,
  arrow: "lambda",
  unitsFirst: false,
  dollarQuotes: true,
  valuesColumns: ["_col", 0],
};

const MYSQL: Partial<Syntax> = {
  clients: ["mysql"],
  doubleQuotedStrings: true,
  backslashEscapes: true,
  hash: "comment",
  valuesColumns: ["column_", 0],
  renameKeepsSchema: false,
  definitionsMatchByName: true,
  variablesHideColumns: true,
  ownSchemaFirst: ["routine", "dynamic SQL"],
  looseCommas: true,
  grammar: "mysql",
  ownGrammar: true,
};

const DIFFERENCES: Record<Dialect, Partial<Syntax>> = {
  generic: {
    clients: ["sqlplus", "sqlcmd", "snowsql", "bteq", "psql", "mysql", "hive"],
    lateralAliases: true,
    backslashEscapes: "guess",
    dollarQuotes: true,
    bracketNames: "guess",
    hash: "guess",
    batchEnds: words("go"),
    atVersions: true,
    dashedNames: true,
    colonPaths: true,
    arrow: "guess",
    unitsLast: true,
    constants: words("rownum"),
    implicitUnnest: "guess",
    pivotNames: "a, or a_s among several",
    updatableCtes: true,
    optionalSemicolons: true,
    flows: "guess",
    declareSections: true,
  },
  databricks: SPARK,
  spark: SPARK,
  hive: HIVE,
  snowflake: {
    insertsFillAll: true,
    clients: ["snowsql"],
    ampersands: "snowsql",
    lateralAliases: true,
    backslashEscapes: true,
    dollarQuotes: true,
    slashComments: true,
    hash: "comment",
    stages: true,
    stringNames: true,
    colonPaths: true,
    arrow: "lambda",
    pivotNames: "'a'_s",
    declareSections: true,
    colonVariables: true,
    flows: true,
    ownSchemaFirst: ["view"],
    use: "catalog",
    renameKeepsSchema: false,
  },
  bigquery: {
    insertsFillAll: true,
    doubleQuotedStrings: true,
    backslashEscapes: true,
    tripleQuotes: true,
    hash: "comment",
    dashedNames: true,
    arrow: "lambda",
    unitsFirst: false,
    unitsLast: true,
    implicitUnnest: true,
    pivotNames: "s_a",
    unpivotValuesFirst: true,
    grammar: "bigquery",
    ownGrammar: true,
  },
  postgres: { ...POSTGRES, emptySelects: true, ownGrammar: true },
  redshift: {
    ...POSTGRES,
    backslashEscapes: "guess",
    hash: "name",
    unitsFirst: true,
    lateralAliases: true,
    implicitUnnest: "guess",
  },
  duckdb: {
    renamesDuplicates: true,
    insertsFillAll: true,
    temporarySchema: "temp",
    typedLiterals: true,
    looseCommas: true,
    lateralAliases: true,
    dollarQuotes: true,
    nestedComments: true,
    prefixAliases: true,
    arrow: "guess",
    unitsFirst: false,
    methodCalls: true,
    implicitLateral: true,
    valuesColumns: ["col", 0],
  },
  trino: TRINO,
  athena: TRINO,
  tsql: {
    insertsFillAll: true,
    clients: ["sqlcmd"],
    bracketNames: true,
    hash: "name",
    nestedComments: true,
    batchEnds: words("go"),
    equalsAliases: true,
    constants: words("user"),
    unpivotValuesFirst: true,
    updatableCtes: true,
    optionalSemicolons: true,
    use: "catalog",
    ownSchemaFirst: ["view", "routine"],
    grammar: "transactsql",
    ownGrammar: true,
  },
  oracle: {
    fieldsNeedAlias: true,
    ownSchemaFirst: ["view", "routine", "dynamic SQL"],
    keepsTemporaryDefinitions: true,
    clients: ["sqlplus"],
    ampersands: "sqlplus",
    looseCommas: true,
    hash: "name",
    batchEnds: words("/"),
    unitsFirst: false,
    constants: words(`
      user uid rownum rowid level connect_by_isleaf connect_by_iscycle sessiontimezone dbtimezone sqlcode sqlerrm`),
    pivotNames: "'a'_s",
    declareSections: true,
  },
  mysql: MYSQL,
  mariadb: MYSQL,
  sqlite: {
    renamesDuplicates: true,
    insertsFillAll: true,
    temporarySchema: "temp",
    bracketNames: true,
    stringNames: true,
    unitsFirst: false,
  },
  db2: {
    temporarySchema: "session",
    looseCommas: true,
    hash: "name",
    batchEnds: words("@"),
    unitsFirst: false,
    constants: words("user"),
    durations: true,
  },
  flink: { valuesColumns: ["expr$", 0], grammar: "mysql" },
  clickhouse: {
    backslashEscapes: true,
    dollarQuotes: true,
    hash: "comment",
    nestedComments: true,
    arrow: "lambda",
    valuesColumns: ["c", 1],
    renameKeepsSchema: false,
    keywords: words("final settings format global any all paste"),
    aliasesFirst: true,
    clickhouseExpressions: true,
    engines: true,
    grammar: "mysql",
  },
  teradata: {
    clients: ["bteq"],
    abbreviations: true,
    hash: "name",
    lateralAliases: true,
    unitsFirst: false,
    constants: words("date time user session database account role profile activity_count temporal_date"),
    keywords: words("all expand logging sample"),
    pivotNames: "'a'_s",
    renameKeepsSchema: false,
    attributes: true,
    implicitTables: true,
    bareValues: true,
    keepsTemporaryDefinitions: true,
  },
};

const syntaxes = new Map<Dialect, Syntax>();

export function syntaxOf(dialect: Dialect): Syntax {
  const syntax = syntaxes.get(dialect) ?? { ...STANDARD, ...DIFFERENCES[dialect] };
  syntaxes.set(dialect, syntax);
  return syntax;
}
