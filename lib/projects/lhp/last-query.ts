import type { Query } from "../../model/query.ts";
import { type ParsedStatement, type Script, statementsOf } from "../../model/script.ts";

/** The script with its last query changed. A DAG never reads the statements, so they are made only on demand. */
export function withLastQuery(script: Script, change: (query: Query, line: number) => Query): Script {
  return {
    outline: script.outline,
    diagnostics: script.diagnostics,
    get statements(): ParsedStatement[] {
      const statements = statementsOf(script);
      const last = statements.findLast(({ query }) => query);
      return statements.map((statement) =>
        statement === last && last.query ? { ...last, query: change(last.query, last.line) } : statement,
      );
    },
  };
}
