import type { TableRef, Task } from "../../model/task.ts";
import type { FunctionSyntax } from "../../python/syntax.ts";
import type { LinkContext, Project } from "../format.ts";
import { folderOf } from "../paths.ts";
import { statementTasks } from "../statement-tasks.ts";
import type { SparkFile } from "./cells.ts";
import { runFile, scriptOf, sparkDialect } from "./run-file.ts";
import { prepare } from "./workspace.ts";

export async function sparkTasks(
  project: Project,
  recordOf: (path: string) => SparkFile | undefined,
  context: LinkContext,
): Promise<Map<string, Task[]>> {
  const files = new Map<string, SparkFile>();
  for (const path of project.paths) {
    const record = recordOf(path);
    if (record) files.set(path, record);
  }
  const called = new Set<FunctionSyntax>();
  /** A folder stands for a pipeline. Its set is complete by the time that the linker binds names. */
  const viewsByFolder = new Map<string, Set<string>>();
  const tasks = new Map<string, Task[]>();
  for (const file of await prepare(files)) {
    const traced = runFile(file, files, called);
    const dialect = sparkDialect(project.dialectOf(file));
    const script = await scriptOf(file, files, traced, (sql) => context.readSql(sql, dialect));
    const folder = folderOf(file);
    const views = viewsByFolder.get(folder) ?? new Set<string>();
    viewsByFolder.set(folder, views);
    for (const view of traced.pipelineViews) views.add(view.toLowerCase());
    const bind = (written: string): TableRef | undefined => {
      const name = written.replace(/^live\./, "");
      return views.has(name) ? { name, transientIn: folder || "." } : name === written ? undefined : { name };
    };
    const entity = traced.isPipeline ? "PIPELINE" : files.get(file)?.notebook ? "NOTEBOOK" : "JOB";
    tasks.set(file, statementTasks({ script, file, project, entity, bind: traced.isPipeline ? bind : undefined }));
  }
  return tasks;
}
