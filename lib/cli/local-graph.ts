import type { Graph, TaskGraph } from "../graph/graph.ts";
import { packGraph, unpackGraph } from "../graph/pack.ts";
import { LINKER_VERSION, link, linkTasks } from "../link.ts";
import { cacheFileFor, readCacheFile, writeCacheFile } from "./cache-file.ts";
import { openProject } from "./local-project.ts";
import type { ProjectFlags } from "./project-flags.ts";

/** A folder's graph, with its columns traced. */
export function traceProject(dir: string, flags: ProjectFlags): Promise<Graph> {
  return keptGraph(dir, flags, "graph", link);
}

/** A folder's graph, as far as a DAG needs. */
export function taskGraphOf(dir: string, flags: ProjectFlags): Promise<TaskGraph> {
  const noColumns = {
    strings: [],
    columns: [],
    edges: new Int32Array(),
    starExceptions: {},
    untraced: [],
    missingColumns: [],
  };
  return keptGraph(dir, flags, "tasks", async (records, options) => ({
    ...(await linkTasks(records, options)),
    ...noColumns,
  }));
}

/** The last graph is kept, and serves again for as long as no record differs. */
async function keptGraph(dir: string, flags: ProjectFlags, kind: "tasks" | "graph", make: typeof link): Promise<Graph> {
  const project = await openProject(dir, flags);
  if (flags.refresh) return make(project.takeRecords(), project.options);
  const file = cacheFileFor(dir, kind);
  const madeFrom = `${LINKER_VERSION} ${project.digest()}`;
  const bytes = readCacheFile(file, madeFrom);
  const kept = bytes && unpackGraph(bytes);
  if (kept) return kept;
  return make(project.takeRecords(), project.options).then((graph) => {
    writeCacheFile(file, madeFrom, [packGraph(graph)]);
    return graph;
  });
}
