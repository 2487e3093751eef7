import type { Clause, IndirectUse, Query, Select } from "../../model/query.ts";
import { statementsOf } from "../../model/script.ts";
import type { TaskSql } from "../../model/task.ts";
import { AUDIT_COLUMNS } from "./audit-columns.ts";
import { type ConfiguredTask, plainName } from "./configuration.ts";

type Writing = TaskSql & Required<Pick<TaskSql, "output">>;

/** The parameters that name columns of a merge's SELECT, and the clause of a MERGE that each stands for. */
const MERGE_CLAUSES: [parameter: string, use: IndirectUse][] = [
  ["MERGE_KEY", "join"],
  ["MERGE_COMPARE_COLUMNS", "filter"],
  ["MERGE_DEDUPE_ORDER", "sort"],
];

/** `order_id|line_id` or `updated_at DESC, id`. An expression is left out. */
function columnsNamed({ parameters }: ConfiguredTask, parameter: string): string[] {
  const items = (parameters.get(parameter)?.value ?? "").replace(/\(.*\)/s, "()").split(/[|,]/);
  return items
    .map((item) =>
      plainName(item)
        .replace(/\s(?:asc|desc|nulls)\b.*/s, "")
        .trim(),
    )
    .filter((name) => /^[\p{L}_][\p{L}\p{N}_$]*$/u.test(name));
}

/** Spells out how a merge or a delete finds its rows, so that the tracer misses a key that the SELECT or the target lacks. */
export function withRowMatching(task: ConfiguredTask, action: string, sql: Writing): Writing {
  const deletes = action === "DELETE_ROWS";
  if (!deletes && !action.endsWith("_MERGE")) return sql;
  const keys = columnsNamed(task, "MERGE_KEY");
  const uses: [IndirectUse, string[]][] = deletes
    ? [["filter", keys]]
    : MERGE_CLAUSES.map(([parameter, use]) => [use, columnsNamed(task, parameter)]);

  const statements = statementsOf(sql.script).map((statement) => {
    const { line, query } = statement;
    if (!query) return statement;
    const clauses = uses.flatMap(([use, names]): Clause[] =>
      names.length > 0 ? [{ use, line, refs: names.map((name) => [name]) }] : [],
    );
    const matched = clauses.length > 0 ? allOf(query, clauses, line) : query;
    return { ...statement, query: deletes ? asFilter(matched, line) : matched };
  });
  const columns = keys.filter((key) => !AUDIT_COLUMNS.includes(key));
  const output = sql.output.mode === "create" ? sql.output : { ...sql.output, columns };
  return { ...sql, script: { ...sql.script, statements }, output };
}

/** `SELECT * FROM (query) …` */
function allOf(query: Query, clauses: Clause[], line: number): Select {
  return { kind: "select", from: [{ kind: "query", line, query }], outputs: [{ star: true, line }], clauses };
}

/** What DELETE_ROWS selects only picks rows, as in `DELETE … WHERE key IN (SELECT …)`. */
function asFilter(query: Query, line: number): Select {
  return { kind: "select", from: [], outputs: [], clauses: [{ use: "filter", line, refs: [], subqueries: [query] }] };
}
