import type { Task } from "../../model/task.ts";
import type { FunctionSyntax } from "../../python/syntax.ts";
import type { LinkContext, Project } from "../format.ts";
import { statementTasks } from "../statement-tasks.ts";
import type { SparkFile } from "./cells.ts";
import type { PipelineFolders } from "./pipeline-folders.ts";
import { runFile, scriptOf, sparkDialect } from "./run-file.ts";
import { prepare } from "./workspace.ts";

export async function sparkTasks(
  project: Project,
  files: Map<string, SparkFile>,
  context: LinkContext,
  pipelines: PipelineFolders,
): Promise<Map<string, Task[]>> {
  const called = new Set<FunctionSyntax>();
  const tasks = new Map<string, Task[]>();
  for (const file of await prepare(files)) {
    const traced = runFile(file, files, called);
    const dialect = sparkDialect(project.dialectOf(file));
    const script = await scriptOf(file, files, traced, (sql) => context.readSql(sql, dialect));
    const bind = traced.isPipeline ? pipelines.add(file, traced.pipelineViews) : undefined;
    const entity = traced.isPipeline ? "PIPELINE" : files.get(file)?.notebook ? "NOTEBOOK" : "JOB";
    tasks.set(file, statementTasks({ script, file, project, entity, bind }));
  }
  return tasks;
}
