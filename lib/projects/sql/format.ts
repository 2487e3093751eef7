import { ruleTopic } from "../../engine/topic.ts";
import { givenValue } from "../../model/placeholders.ts";
import { readerId } from "../../readers/reader.ts";
import { airflow, mayHoldDags } from "../airflow/guest.ts";
import { TASK_FILES } from "../airflow/topics.ts";
import { entryPointsReader } from "../bundle/entry-points.ts";
import { bundleRule, declareBundleFile, planBundles } from "../bundle/files.ts";
import { dataform } from "../dataform/guest.ts";
import { FORMAT_STAGES, type Format, type FormatContext, type FormatRule } from "../format.ts";
import { GUEST_NAMES, GUEST_SETTINGS, GUESTS_FOUND } from "../guest.ts";
import * as spark from "../spark/files.ts";
import { bundleLaunches } from "../spark/launch.ts";
import { definesDataset, pipelineSqlTasks } from "../spark/pipeline-sql.ts";
import { settingsFiles, settingsReader } from "../spark/settings-files.ts";
import { SPARK_FILES } from "../spark/topics.ts";
import { sqlmesh } from "../sqlmesh/guest.ts";
import { isLoneQuery, statementTasks } from "../statement-tasks.ts";
import { describedTables, taggedTables } from "./descriptions.ts";
import { declareIncludable, missingIncludes } from "./includes.ts";
import { defineFile, modelName, namesRule } from "./names.ts";
import { declareTables, withOwnSchemas } from "./own-schema.ts";
import { readFilled, withPlaceholderGaps, withPlaceholdersFilled } from "./placeholders.ts";
import { declareRoutines, isLinked, withProjectRoutines, withProjectSynonyms } from "./routines.ts";
import { type ScriptRecord, sqlDialectOf, sqlFileReader, sqlRecordOf, sqlTextReader } from "./sql-file.ts";

/** Files that must be read again with others' routines. They wait until every file has declared its own. */
const LINKED_FILES = ruleTopic<true>(FORMAT_STAGES.first + 10, "sql.linked-files");

const linkedRule: FormatRule = {
  topic: LINKED_FILES,
  async run(file, context) {
    const record = sqlRecordOf(file, context);
    if (!record || !("script" in record)) return;
    const { values } = context.project.options;
    const source =
      record.source && withPlaceholdersFilled(record.source, record.script, (name) => givenValue(name, values));
    const script = await withProjectRoutines({ file, script: record.script, source }, context);
    await context.untilAnswered(() => defineSqlFile(file, { ...record, script }, context, true));
  },
};

const GUESTS = [dataform, sqlmesh, airflow];

/** Any folder of SQL files, Spark scripts, notebooks and asset bundles, and the formats that may live among them. */
export const format: Format = {
  readers: [
    sqlFileReader,
    sqlTextReader,
    entryPointsReader,
    ...spark.readers,
    ...GUESTS.flatMap(({ readers }) => readers),
  ],

  async plan(projects, context) {
    const readers = new Map<string, string>();
    const bundles = await planBundles(
      projects.flatMap(({ paths }) => paths),
      context,
    );
    const sqlReader =
      bundles.size > 0 || projects.some(({ paths }) => mayHoldDags(paths)) ? sqlTextReader : sqlFileReader;
    for (const project of projects) {
      const { paths } = project;
      for (const path of settingsFiles(paths)) readers.set(path, settingsReader.name);
      for (const path of paths) {
        const dialect = sqlDialectOf(path, project);
        const reader = dialect ? readerId(sqlReader, dialect) : spark.readerOf(path);
        if (reader) readers.set(path, reader);
      }
      for (const guest of GUESTS)
        for (const [path, reader] of await guest.plan(paths, context)) readers.set(path, reader);
    }
    for (const [path, reader] of bundles) readers.set(path, reader);
    return readers;
  },

  setUp(context) {
    const found = GUEST_NAMES.filter((name) => context.first(GUESTS_FOUND, name));
    context.describeProject({
      pipelines: "folders",
      defaultLevel: "action",
      contains: found.length > 0 ? found : undefined,
      ...context.first(GUEST_SETTINGS, ""),
    });
  },

  async declare(file, context) {
    const record = sqlRecordOf(file, context);
    if (!record) {
      for (const guest of GUESTS) if (await guest.declare(file, context)) return;
      spark.declare(file, context);
      return declareBundleFile(file, context);
    }
    declareIncludable(file, context);
    if ("script" in record) {
      declareRoutines(file, record.script, context);
      declareTables(record.script, context);
    }
    if (context.first(TASK_FILES, file)) return;
    const isSpark = !("script" in record) || (record.text !== undefined && bundleLaunches(file, context).length > 0);
    if (isSpark) context.declare(SPARK_FILES, file, true);
    else if (await isLinked({ file, script: record.script, source: record.source }, context))
      context.declare(LINKED_FILES, file, true);
    else await defineSqlFile(file, record, context);
  },

  rules: [linkedRule, namesRule, bundleRule, ...spark.rules, ...GUESTS.flatMap(({ rules }) => rules)],
};

async function defineSqlFile(
  file: string,
  record: ScriptRecord,
  context: FormatContext,
  isFilled = false,
): Promise<void> {
  const { text, source, includes = [], pipelineViews, jinjaIn: dialect } = record;
  if (dialect && text) return (await import("./template-file.ts")).defineTemplateFile(file, { text, dialect }, context);
  const { placeholders = [] } = record.script;
  const filled =
    source && placeholders.length > 0 && !isFilled ? await readFilled(source, record.script, context) : record.script;
  const script = await withProjectSynonyms({ file, script: await withOwnSchemas(filled, context), source }, context);
  const model = isLoneQuery(script)
    ? ({ name: modelName(file, context), model: true, mode: "create" } as const)
    : undefined;
  const isGuessed = !pipelineViews && text !== undefined && !context.project.dialectOf(file);
  const asDatabricks =
    isGuessed && script.outline.every(definesDataset) ? await context.readSql(text, "databricks") : script;
  const inPipeline = pipelineSqlTasks({ script: asDatabricks, file, model }, pipelineViews, {}, context);
  const own = { script, file, project: context.project, entity: "DBSQL_QUERY", model } as const;
  const open = placeholders.filter(
    ({ name }) => !source || givenValue(name, context.project.options.values) === undefined,
  );
  const tasks = [
    ...withPlaceholderGaps(inPipeline ?? statementTasks(own), open),
    ...missingIncludes(file, includes, context),
  ];
  defineFile(file, tasks, context, undefined, [...describedTables(script), ...taggedTables([script], tasks)]);
}
