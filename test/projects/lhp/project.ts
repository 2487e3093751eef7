import { stringify } from "yaml";
import { analyze } from "../../../lib/index.ts";

/** Analyses an LHP project. A file given as an object is written as YAML. */
export function project(files, options = {}) {
  const texts = Object.entries({ "lhp.yaml": "name: shop\n", ...files }).map(([path, content]) => [
    path,
    typeof content === "string" ? content : stringify(content),
  ]);
  return analyze(Object.fromEntries(texts), options);
}

function table(name) {
  const [catalog, schema, table] = name.split(".");
  return { catalog, schema, table };
}

export const load = (source, rest = {}) => ({ name: "load", type: "load", source, target: "v", ...rest });
export const delta = (name, source = {}) => load({ type: "delta", ...table(name), ...source });
export const transform = (transform_type, rest) => ({
  name: "shape",
  type: "transform",
  transform_type,
  source: "v",
  target: "w",
  ...rest,
});
export const write = (name, source = "v", target = {}) => ({
  name: "write",
  type: "write",
  source,
  write_target: { type: "streaming_table", ...table(name), ...target },
});
export const view = (name, sql, rest = {}) => ({
  name: "build",
  type: "write",
  write_target: { type: "materialized_view", ...table(name), sql },
  ...rest,
});

/** The file of one flowgroup, named `pipeline.flowgroup`. */
export function flowgroup(id, actions, rest = {}) {
  const [pipeline, name] = id.split(".");
  return { [`pipelines/${id}.yaml`]: { pipeline, flowgroup: name, ...rest, actions } };
}

/** A flowgroup that only fills a table. */
export const maker = (id, name, rest = {}) => flowgroup(id, [view(name, "SELECT 1 AS id")], rest);

export const edges = (result, level = "flowgroup") =>
  result.dag({ level }).edges.map(({ source, target }) => `${source} -> ${target}`);
export const tableEdges = (result) =>
  result
    .lineage()
    .tables.map(({ source, target }) => `${source} -> ${target}`)
    .sort();
export const findings = (result) => result.dag().diagnostics.map(({ code, file, line }) => `${code} ${file}:${line}`);
export const codes = (result) => result.dag().diagnostics.map(({ code }) => code);

/** `target column <- source column [expression]` for each column edge into a table. */
export function columnsInto(result, name) {
  return result
    .lineage()
    .columns.filter(({ target }) => target?.table === name)
    .map(
      ({ source, target, expression }) =>
        `${target.column} <- ${source?.column ?? "nothing"}${expression ? ` [${expression}]` : ""}`,
    )
    .sort();
}
