import type { Dialect } from "../../model/options.ts";
import type { Script } from "../../model/script.ts";
import { readSql } from "../../sql/read-sql.ts";
import { notebookOf, sourceCells } from "./cells.ts";
import { runFile, scriptOf, sparkDialect } from "./run-file.ts";

export async function readSqlNotebook(text: string, dialect: Dialect): Promise<Script> {
  const files = new Map([["notebook", await notebookOf(sourceCells(text, "sql"))]]);
  return scriptOf("notebook", files, runFile("notebook", files), (sql) => readSql(sql, sparkDialect(dialect)));
}
