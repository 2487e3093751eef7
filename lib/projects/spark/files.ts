import type { Task } from "../../model/task.ts";
import { type Reader, readerId } from "../../readers/reader.ts";
import type { LinkContext, Project } from "../format.ts";
import type { SparkFile } from "./cells.ts";
import type { PipelineFolders } from "./pipeline-folders.ts";
import { jupyterReader, scriptReader } from "./readers.ts";

export const readers: Reader[] = [scriptReader, jupyterReader];

function readerFor(path: string): Reader<SparkFile> | undefined {
  return /\.py$/i.test(path) ? scriptReader : /\.ipynb$/i.test(path) ? jupyterReader : undefined;
}

/** The SQL inside Python is read while linking, so a record does not depend on the dialect. */
export function readerOf(path: string): string | undefined {
  const reader = path.includes(".ipynb_checkpoints/") ? undefined : readerFor(path);
  return reader && readerId(reader);
}

/** A project's Python is linked all at once, since one file may run, import or read the views of another. */
export async function tasksByFile(
  project: Project,
  context: LinkContext,
  pipelines: PipelineFolders,
): Promise<Map<string, Task[]>> {
  const files = new Map<string, SparkFile>();
  for (const path of project.paths) {
    const reader = readerFor(path);
    const record = reader && context.record(path, reader);
    if (record) files.set(path, record);
  }
  const hasSpark = [...files.values()].some(({ cells, diagnostics }) => cells.length + diagnostics.length > 0);
  return hasSpark ? (await import("./tasks.ts")).sparkTasks(project, files, context, pipelines) : new Map();
}
