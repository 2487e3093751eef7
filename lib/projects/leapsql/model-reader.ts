import type { LocalDiagnostic } from "../../model/diagnostic.ts";
import { packed, type Script } from "../../model/script.ts";
import type { Reader } from "../../readers/reader.ts";
import { sqlReader } from "../../readers/sql.ts";
import { type DeclaredDependency, type Frontmatter, splitFrontmatter } from "./frontmatter.ts";
import { type Pragmas, readPragmas } from "./pragmas.ts";

export interface ModelRecord {
  /** With `@config` laid over it. Absent where it is refused. */
  frontmatter?: Frontmatter;
  dependencies: DeclaredDependency[];
  imports: Pragmas["imports"];
  /** A template stays text until its project's macros are known. */
  sql: Script | string;
  diagnostics: LocalDiagnostic[];
}

export const modelReader: Reader<ModelRecord> = {
  name: "leapsql-model",
  async read(text, dialect) {
    const { frontmatter, dependencies, body, diagnostics } = await splitFrontmatter(text);
    const pragmas = readPragmas(body);
    return {
      ...(frontmatter && { frontmatter: { ...frontmatter, ...pragmas.config } }),
      dependencies,
      imports: pragmas.imports,
      sql: /\{[{*]/.test(pragmas.sql) ? pragmas.sql : await sqlReader.read(pragmas.sql, dialect),
      diagnostics: [...diagnostics, ...pragmas.diagnostics],
    };
  },
  pack: (record) => (typeof record.sql === "string" ? record : { ...record, sql: packed(record.sql) }),
};
