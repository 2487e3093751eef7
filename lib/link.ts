import { LRUCache } from "lru-cache";
import type { Blobs } from "./engine/blobs.ts";
import { Build, type BuildOptions, type Root, treesOf } from "./engine/build.ts";
import { visitPages } from "./engine/read-pages.ts";
import type { Rule } from "./engine/topic.ts";
import { wholeGraph } from "./graph/assemble/whole-graph.ts";
import type { Graph } from "./graph/graph.ts";
import { claimsRule } from "./graph/link/name-claims.ts";
import { EDGE_RECORDS, STAGES, TASKS_NEED_COLUMNS, UNITS } from "./graph/link/topics.ts";
import type { Options } from "./model/options.ts";
import type { Script } from "./model/script.ts";
import type { FileRecord } from "./projects/extract.ts";
import type { Reading, Sources } from "./projects/format-context.ts";
import { FORMATS } from "./projects/formats.ts";
import { isMarker } from "./projects/layout.ts";
import { FILES, ROOTS } from "./projects/layout-facts.ts";
import { formatRule, PROJECT_RULES } from "./projects/project-rules.ts";
import { sqlReader } from "./readers/sql.ts";

export { LINKER_VERSION } from "./versions.generated.ts";
export { type Sources, STAGES, wholeGraph };

/** The work of making a repository's graph, or of bringing an earlier one up to date. */
export type GraphBuild = Build<Reading>;

const RULES = new Map<string, Rule<Reading>>([...PROJECT_RULES, claimsRule].map((rule) => [rule.topic.name, rule]));

/** A format's rule has the format's name after its stage, so that only the formats in use are loaded. */
async function loadRule(topicName: string): Promise<Rule<Reading>> {
  const entry = FORMATS.find(({ name }) => topicName.startsWith(`${name}.`, "00:".length));
  for (const rule of (await entry?.load())?.format.rules ?? []) RULES.set(rule.topic.name, formatRule(rule));
  if (!entry)
    for (const rule of (await import("./graph/column-rules.ts")).COLUMN_RULES) RULES.set(rule.topic.name, rule);
  const rule = RULES.get(topicName);
  if (!rule) throw new Error(`there is no rule for ${topicName}`);
  return rule;
}

/** Templates give many tasks the same short SQL. In characters, each of which takes some 40 bytes once it is read. */
const REPEATED_SQL = { total: 100_000, length: 1000 };

function sqlReading(): Reading["readSql"] {
  let scripts: LRUCache<string, Promise<Script>> | undefined;
  return (text, dialect) => {
    if (text.length > REPEATED_SQL.length) return Promise.resolve(sqlReader.read(text, dialect));
    scripts ??= new LRUCache({ maxSize: REPEATED_SQL.total, sizeCalculation: (_, key) => key.length });
    const key = `${dialect} ${text}`;
    const known = scripts.get(key);
    if (known) return known;
    const script = Promise.resolve(sqlReader.read(text, dialect));
    scripts.set(key, script);
    return script;
  };
}

export const ruleOf = (topicName: string): Rule<Reading> | Promise<Rule<Reading>> =>
  RULES.get(topicName) ?? loadRule(topicName);

export function openBuild({
  sources,
  ...options
}: Omit<BuildOptions<Reading>, "ruleOf" | "context"> & { sources: Sources }): GraphBuild {
  return new Build({ ...options, ruleOf, context: { sources, readSql: sqlReading() } });
}

export interface FileChange {
  path: string;
  /** An id that the build's sources understand, and that changes with the file's reader or content. None removes it. */
  source: string | undefined;
  /** The build is known not to have this path yet. */
  fresh?: boolean;
}

/** Each path at most once. */
export async function setFiles(build: GraphBuild, changes: readonly FileChange[]): Promise<void> {
  await build.set(
    FILES,
    changes.map(({ path, source, fresh }) => ({ name: path, value: source, fresh })),
  );
  const markers = changes.filter(({ path }) => isMarker(path));
  await build.set(
    ROOTS,
    markers.map(({ path, source }) => ({ name: "", owner: path, value: source && path })),
  );
}

export const setOptions = (build: GraphBuild, options: Options): Promise<void> =>
  build.set(ROOTS, [{ name: "", value: options }]);

/** Runs a build as far as a DAG needs, which is to the columns only where some template asks for them. */
export async function buildTasks(build: GraphBuild): Promise<void> {
  await build.advance(STAGES.tasks);
  if ((await build.facts.all(TASKS_NEED_COLUMNS, "")).length > 0) await build.advance(STAGES.columns);
}

const BLOB_ID = /(?<=\t\[")[0-9a-f]{64}/;

/** Tells `isNew` of every blob that a root needs. Where it answers no, what lies under that page is left out. */
export async function markReachable(blobs: Blobs, root: Root, isNew: (id: string) => boolean): Promise<void> {
  const markValues = (lines: readonly string[]): void => {
    for (const line of lines) for (const id of BLOB_ID.exec(line) ?? []) isNew(id);
  };
  for (const [name, { id }] of treesOf(root))
    await visitPages(blobs, [id], isNew, name === UNITS.name || name === EDGE_RECORDS.name ? markValues : undefined);
}

/** A build that lives in memory, of files whose records `recordOf` gives by path. */
export async function buildInMemory(
  paths: Iterable<string>,
  recordOf: Sources["record"],
  options: Options,
): Promise<GraphBuild> {
  const build = openBuild({ sources: { record: recordOf }, lastStage: STAGES.columns, waveSize: 1, memoryBytes: 0 });
  await setOptions(build, options);
  await setFiles(
    build,
    Array.from(paths, (path) => ({ path, source: path })),
  );
  return build;
}

/** The whole graph of records that are already in memory. */
export async function link(records: ReadonlyMap<string, FileRecord>, options: Options, steps = false): Promise<Graph> {
  const build = await buildInMemory(records.keys(), (path) => records.get(path) as FileRecord, options);
  await build.advance();
  return wholeGraph(build.facts, steps);
}
