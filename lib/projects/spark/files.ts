import type { Dialect } from "../../model/options.ts";
import type { Task } from "../../model/task.ts";
import { type Reader, readerId } from "../../readers/reader.ts";
import type { LinkContext, Project } from "../format.ts";
import type { SparkFile } from "./cells.ts";
import { jupyterReader, scriptReader } from "./readers.ts";

export const readers: Reader[] = [scriptReader, jupyterReader];

function readerFor(path: string): Reader<SparkFile> | undefined {
  return /\.py$/i.test(path) ? scriptReader : /\.ipynb$/i.test(path) ? jupyterReader : undefined;
}

/** The SQL inside Python is read while linking, so a record does not depend on the dialect. */
export function readerOf(path: string, _dialect?: Dialect): string | undefined {
  const reader = path.includes(".ipynb_checkpoints/") ? undefined : readerFor(path);
  return reader && readerId(reader);
}

const linked = new WeakMap<Project, Promise<Map<string, Task[]>>>();

/** A project's Python is linked all at once, since one file may run, import or read the views of another. */
export async function tasksOf(path: string, project: Project, context: LinkContext): Promise<Task[] | undefined> {
  const recordOf = (file: string): SparkFile | undefined => {
    const reader = readerFor(file);
    return reader && context.record(file, reader);
  };
  const record = recordOf(path);
  if (!record) return undefined;
  if (record.cells.length === 0 && record.diagnostics.length === 0) return [];
  const tasks =
    linked.get(project) ?? import("./tasks.ts").then(({ sparkTasks }) => sparkTasks(project, recordOf, context));
  linked.set(project, tasks);
  return (await tasks).get(path) ?? [];
}
