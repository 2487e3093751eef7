import type { Grammar } from "../dialects.ts";

interface GrammarModule {
  Parser: new () => { astify(sql: string, options: { database: string }): unknown };
}

/** Static names, so that a bundler can split them and only the one in use is loaded. */
const MODULES: Record<Grammar, () => Promise<{ default: GrammarModule }>> = {
  bigquery: () => import("node-sql-parser/build/bigquery.js"),
  db2: () => import("node-sql-parser/build/db2.js"),
  flinksql: () => import("node-sql-parser/build/flinksql.js"),
  hive: () => import("node-sql-parser/build/hive.js"),
  mariadb: () => import("node-sql-parser/build/mariadb.js"),
  mysql: () => import("node-sql-parser/build/mysql.js"),
  postgresql: () => import("node-sql-parser/build/postgresql.js"),
  sqlite: () => import("node-sql-parser/build/sqlite.js"),
  transactsql: () => import("node-sql-parser/build/transactsql.js"),
};

/** Gives node-sql-parser's tree of some SQL, and throws where the grammar refuses it. */
type Astify = (sql: string) => unknown;

export async function loadGrammar(grammar: Grammar): Promise<Astify> {
  const parser = new (await MODULES[grammar]()).default.Parser();
  return (sql) => parser.astify(sql, { database: grammar });
}
