import { isMapping, type Mapping, mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import { kafkaTopic } from "./loads.ts";
import { sourceNames, writtenName } from "./namespace.ts";
import { canonical } from "./producers.ts";
import { runInlinePython, runPythonFile } from "./python-body.ts";
import { declaredColumns } from "./schema-files.ts";
import { hasSql, inlineBody, runSqlOf } from "./sql-body.ts";
import { columns, condition, selectAll, starExcept } from "./sql-text.ts";
import type { Destination, Step } from "./step.ts";

export async function runWrite(step: Step): Promise<void> {
  const { kind, fields, site, name: action } = step.action;
  const target = mappingOf(fields.write_target);
  const written = writtenName(fields);
  if (kind === "sink") return sink(step, target, written);
  if (written === undefined) return step.project.files.error("LHP-GEN-902", `write ${action} names no table`, site);
  const name = canonical(written);
  const type = kind === "streaming_table" ? "STREAMING_TABLE" : "VIEW";
  const schema =
    target.table_schema && (await declaredColumns(step, target.table_schema, ["write_target", "table_schema"]));
  const description = textOf(target.comment);
  if (schema || description) step.project.tables.push({ name, type, description, ...(schema || {}) });
  // Where its columns are declared, or another flow creates it, the rows only add to it.
  const output: Destination =
    schema || target.create_table === false
      ? { name, type, mode: "insert", byName: true }
      : { name, type, mode: "create" };
  if (hasSql(target)) return runSqlOf(step, target, ["write_target"], output);
  if (target.mode === "snapshot_cdc") return snapshots(step, mappingOf(target.snapshot_cdc_config), output);
  if (target.mode !== "cdc") return flows(step, selectAll, output);
  const config = mappingOf(target.cdc_config);
  if (config.source) step.sources = sourceNames(config.source);
  return flows(step, (input) => changesQuery(config, input), output);
}

function flows(step: Step, sql: (input: string) => string, output: Destination | undefined): Promise<void> | void {
  if (!step.sources.length) return step.opaque("it has no source", output);
  const from = step.sources.map((name) => step.match(name));
  return step.append(from, sql, output);
}

/** What AUTO CDC keeps of the change feed. The keys collapse rows, the sequence orders them, and deletes drop them. */
function changesQuery(config: Mapping, input: string): string {
  const kept = textsOf(config.column_list);
  const outputs = [kept.length ? columns(kept) : starExcept(textsOf(config.except_column_list))];
  const keys = columns(textsOf(config.keys));
  const order = textsOf(config.sequence_by).map((text) => (text.includes("(") ? text : columns([text])));
  const sequence = order.length > 1 ? `struct(${order.join(", ")})` : (order[0] ?? "snapshot_version()");
  if (textOf(config.scd_type ?? config.stored_as_scd_type) === "2") {
    const window = `${keys && `PARTITION BY ${keys} `}ORDER BY ${sequence}`;
    outputs.push(`${sequence} AS __start_at`, `lead(${sequence}) OVER (${window}) AS __end_at`);
  }
  const removals = [...textsOf(config.apply_as_deletes), ...textsOf(config.apply_as_truncates)].map(condition);
  const where = removals.length ? ` WHERE NOT (${removals.join(" OR ")})` : "";
  return `SELECT ${outputs.join(", ")} FROM ${input}${where}${keys && ` GROUP BY ${keys}`} ORDER BY ${sequence}`;
}

function snapshots(step: Step, config: Mapping, output: Destination): Promise<void> | void {
  const python = config.source_function;
  if (!isMapping(python)) {
    if (config.source) step.sources = sourceNames(config.source);
    return flows(step, (input) => changesQuery(config, input), output);
  }
  step.sources = [];
  const entry = {
    function: textOf(python.function) ?? "",
    parameters: python.parameters ?? {},
    convention: "snapshot",
  } as const;
  const path = ["write_target", "snapshot_cdc_config", "source_function", "file"];
  return runPythonFile(step, { name: python.file, path, entry }, output);
}

function sink(step: Step, target: Mapping, table: string | undefined): Promise<void> | void {
  const handler = textOf(target.batch_handler);
  if (handler !== undefined) return runInlinePython(step, inlineBody(step, handler, ["write_target", "batch_handler"]));
  if (target.module_path) {
    return runPythonFile(step, { name: target.module_path, path: ["write_target", "module_path"] }, undefined);
  }
  const options = mappingOf(target.options);
  const path = textOf(options.path);
  const topic = textOf(target.topic ?? options.topic);
  const into = { mode: "insert", byName: true } as const;
  if (table !== undefined) return flows(step, selectAll, { name: canonical(table), ...into });
  if (path !== undefined) return flows(step, selectAll, { ...step.landing(path), ...into });
  if (topic === undefined) return step.opaque("the sink names no table, path or topic", undefined);
  return flows(step, selectAll, { ...kafkaTopic(step, target.bootstrap_servers, topic), ...into });
}
