import { packed, type Script } from "../../model/script.ts";
import type { Task } from "../../model/task.ts";

const OF_EVERY_TABLE = ["pipeline_id", "pipeline_run_id", "task_run_id", "row_id"];
const OF_MERGES = ["hash_key", "create_date", "created_by", "update_date", "updated_by", "delete_flag", "active_flag"];
const OF_ACTION = new Map([
  ["CREATE_TABLE", []],
  ["SETUP_TABLE", []],
  ["OVERWRITE_TABLE", ["update_date"]],
  ["APPEND_TABLE", ["create_date"]],
  ["SCD1_MERGE", OF_MERGES],
  ["SCD2_MERGE", OF_MERGES],
]);
export const AUDIT_COLUMNS = [...OF_EVERY_TABLE, ...OF_MERGES];
/** The last part of a column's path, in the JSON of a script's statements. */
const MENTION = new RegExp(`(?<=")(?:${AUDIT_COLUMNS.join("|")})(?="\\])`, "g");

/**
 * The engine adds columns to each table that it writes. Those that a reader of the table names are added to its known
 * columns, so that `WHERE active_flag = 'Y'` finds them; the rest would only crowd the lineage.
 */
export function addAuditColumns(tasks: { task: Task; action: string }[], identity: (table: string) => string): void {
  const mentioned = new Map<string, Set<string>>();
  for (const { script } of tasks.flatMap(({ task }) => task.sql)) {
    const names = String(packed(script).statements).match(MENTION) ?? [];
    for (const { name } of script.outline.flatMap((statement) => statement.reads)) {
      mentioned.set(identity(name), new Set([...(mentioned.get(identity(name)) ?? []), ...names]));
    }
  }
  for (const { task, action } of tasks) {
    const table = task.sql[0]?.output?.name;
    const own = OF_ACTION.get(action);
    if (!table || !own) continue;
    const add = [...OF_EVERY_TABLE, ...own].filter((column) => mentioned.get(identity(table))?.has(column));
    if (add.length > 0) task.sql.push({ script: addColumns(table, add, task.line), file: task.file });
  }
}

function addColumns(name: string, add: string[], line: number): Script {
  const target = { name, line, mode: "alter" as const };
  return {
    outline: [{ line, reads: [], writes: [target] }],
    statements: [{ line, writes: [{ ...target, alter: { add } }] }],
    diagnostics: [],
  };
}
