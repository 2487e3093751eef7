import type { Task } from "../../model/task.ts";
import { folderOf } from "../paths.ts";

/** A folder stands for a pipeline. Lakeflow's own layout keeps one in `transformations`, at any depth. */
export function pipelineOf(file: string): string {
  const folder = folderOf(file);
  return /^(?:.*\/)?transformations\//.exec(folder)?.[0] ?? (folder || ".");
}

/** The views that the files of each Lakeflow pipeline share. They are all known by the time that the linker binds names. */
export class PipelineFolders {
  private readonly views = new Map<string, Set<string>>();

  /** Whether a pipeline's file lies beside this one. */
  surround(file: string): boolean {
    return this.views.has(pipelineOf(file));
  }

  /** Adds a file to its pipeline, and gives what the names in it mean. */
  add(file: string, ownViews: readonly string[]): Task["bind"] {
    const pipeline = pipelineOf(file);
    const views = this.views.get(pipeline) ?? new Set<string>();
    this.views.set(pipeline, views);
    for (const view of ownViews) views.add(view.toLowerCase());
    return (written) => {
      const name = written.replace(/^live\./, "");
      return views.has(name) ? { name, transientIn: pipeline } : name === written ? undefined : { name };
    };
  }
}
