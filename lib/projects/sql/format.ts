import { defined, groupBy } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { packed } from "../../model/script.ts";
import type { ProjectFacts, Task } from "../../model/task.ts";
import { type Reader, readerId } from "../../readers/reader.ts";
import { sqlReader } from "../../readers/sql.ts";
import type { Format, LinkContext, Project } from "../format.ts";
import { stemOf } from "../paths.ts";
import * as spark from "../spark/files.ts";
import { PipelineFolders } from "../spark/pipeline-folders.ts";
import { pipelineFiles, pipelineViewsIn, type SqlFile } from "../spark/pipeline-sql.ts";
import { isLoneQuery, statementTasks } from "../statement-tasks.ts";
import { modelNames } from "./model-names.ts";
import { withUniqueNames } from "./task-names.ts";

const NOTEBOOK_HEADER = /^\s*--\s*Databricks\s+notebook\s+source/;

/** A .sql file may be a notebook, which only its first line tells. */
const sqlFileReader: Reader<SqlFile & { notebook?: true }> = {
  name: "sql-file",
  async read(text, dialect) {
    const pipeline = defined({ pipelineViews: pipelineViewsIn(text) });
    if (!NOTEBOOK_HEADER.test(text)) return { script: await sqlReader.read(text, dialect), ...pipeline };
    const { readSqlNotebook } = await import("../spark/sql-notebook.ts");
    return { script: await readSqlNotebook(text, dialect), notebook: true, ...pipeline };
  },
  pack: (record) => ({ ...record, script: packed(record.script) }),
};

/** Any folder of SQL files, Spark scripts and notebooks. */
export const format: Format = {
  readers: [sqlFileReader, ...spark.readers],

  async plan(projects) {
    const readers = new Map<string, string>();
    for (const { paths, dialectOf } of projects) {
      for (const path of paths) {
        const reader = /\.sql$/i.test(path)
          ? readerId(sqlFileReader, dialectOf(path) ?? "generic")
          : spark.readerOf(path);
        if (reader) readers.set(path, reader);
      }
    }
    return readers;
  },

  link: (projects, context) => Promise.all(projects.map((project) => linkProject(project, context))),
};

async function linkProject(project: Project, context: LinkContext): Promise<ProjectFacts> {
  const records = new Map(
    project.paths.flatMap((file) => {
      const record = context.record(file, sqlFileReader);
      return record ? [[file, record] as const] : [];
    }),
  );
  const pipelines = new PipelineFolders();
  const python = await spark.tasksByFile(project, context, pipelines);
  const inPipelines = pipelineFiles(records, pipelines);
  const isModel = (file: string): boolean => {
    const record = records.get(file);
    return record !== undefined && !record.notebook && isLoneQuery(record.script);
  };
  const models = modelNames(project.paths.filter(isModel), project);
  const tasks: Task[] = [];
  for (const file of project.paths) {
    const record = records.get(file);
    const name = models.get(file);
    const model = name === undefined ? undefined : ({ name, model: true, mode: "create" } as const);
    const entity = record?.notebook ? "NOTEBOOK" : "DBSQL_QUERY";
    const own = record
      ? statementTasks({ script: record.script, file, project, entity, model, ...inPipelines.get(file) })
      : python.get(file);
    for (const task of own ?? []) tasks.push(task);
  }
  const diagnostics = [...sharedNames(models), ...unclearReads(models, tasks)];
  return {
    root: project.root,
    tasks: withUniqueNames(tasks),
    tables: [],
    diagnostics,
    pipelines: "folders",
    defaultLevel: "action",
  };
}

function sharedNames(models: ReadonlyMap<string, string>): Diagnostic[] {
  return [...groupBy(models.keys(), (file) => models.get(file))].flatMap(([name, [first, ...others]]) =>
    others.map(
      (file): Diagnostic => ({
        code: "HW-MODEL-001",
        severity: "error",
        message: `two models are named ${name}: ${first} and ${file}`,
        file,
        line: 1,
      }),
    ),
  );
}

/** `FROM orders`, where the models are `eu.orders` and `us.orders`. */
function unclearReads(models: ReadonlyMap<string, string>, tasks: readonly Task[]): Diagnostic[] {
  const written = new Set(tasks.map((task) => task.name));
  const byStem = groupBy(models.keys(), (file) => stemOf(file).toLowerCase());
  return tasks.flatMap(({ sql }) =>
    sql.flatMap(({ script, file, range = [] }) =>
      script.outline.slice(...range).flatMap(({ reads }) =>
        reads.flatMap(({ name, line }): Diagnostic[] => {
          const candidates = (written.has(name) ? [] : (byStem.get(name) ?? []))
            .flatMap((model) => models.get(model) ?? [])
            .filter((model) => model.endsWith(`.${name}`));
          if (candidates.length < 2) return [];
          const message = `${name} is taken to be an external table; if it means a model, write one of ${candidates.slice(0, 5).join(", ")}`;
          return [{ code: "HW-MODEL-002", severity: "warning", message, file, line }];
        }),
      ),
    ),
  );
}
