import { resolve } from "node:path";
import { getHeapStatistics } from "node:v8";
import { MissingBlob } from "../lib/engine/blobs.ts";
import { cachedSkeleton, storedSkeleton } from "../lib/graph/assemble/stored-skeleton.ts";
import { wholeTaskGraph } from "../lib/graph/assemble/whole-graph.ts";
import type { Graph, TaskGraph } from "../lib/graph/graph.ts";
import type { Skeleton } from "../lib/graph/skeleton/skeleton.ts";
import { buildTasks, type GraphBuild, openBuild, STAGES, setFiles, setOptions, wholeGraph } from "../lib/link.ts";
import { FolderSources } from "./cache/folder-sources.ts";
import { forgetCache, GraphCache } from "./cache/graph-cache.ts";
import { scanFolder } from "./folder.ts";
import { optionsFrom, type ProjectFlags } from "./project-flags.ts";
import { projectRoot } from "./project-root.ts";
import { note } from "./terminal.ts";

/** The share of the heap that facts may take before they are written as pages. */
const FACTS_SHARE = 0.15;
/** About what a build takes that keeps all in memory. That is quicker, so `--refresh` does it where there is room. */
const BYTES_PER_FILE = 60_000;

/** Gives `use` the folder's last build, told of all that has changed since, and keeps whatever `use` runs of it. */
export async function withBuild<Result>(
  dir: string,
  flags: ProjectFlags,
  use: (build: GraphBuild, sources: FolderSources, cache: GraphCache | undefined) => Promise<Result>,
): Promise<Result> {
  const options = optionsFrom(flags, dir);
  const files = await scanFolder(dir, options);
  const root = projectRoot(dir);
  if (resolve(root) !== resolve(dir))
    note(`${dir} is read without the Lakehouse Plumber project around it, in ${root}`);

  const heap = getHeapStatistics().heap_size_limit;
  const attempt = async (cache: GraphCache | undefined): Promise<Result> => {
    const sources = new FolderSources(files, cache?.head.files);
    try {
      const build = openBuild({
        blobs: cache?.blobs,
        root: cache?.head.root,
        sources,
        lastStage: STAGES.columns,
        waveSize: 1,
        memoryBytes: heap * FACTS_SHARE,
      });
      await setOptions(build, options);
      await setFiles(build, sources.changes);
      const result = await use(build, sources, cache);
      const hasRun = build.runs.size > 0 || sources.changes.length > 0;
      if ((hasRun || sources.hasNewStamps) && !sources.hasSlipped)
        await cache?.save(sources.files, hasRun ? build : undefined);
      return result;
    } finally {
      sources.reading.end();
      cache?.close();
    }
  };
  if (flags.refresh) forgetCache(dir);
  if (flags.refresh && files.size * BYTES_PER_FILE < heap) return attempt(undefined);
  return attempt(new GraphCache(dir)).catch((error) => {
    if (!(error instanceof MissingBlob)) throw error;
    forgetCache(dir);
    return attempt(new GraphCache(dir));
  });
}

export async function tracedGraph(build: GraphBuild, steps = false): Promise<Graph> {
  await build.advance();
  return wholeGraph(build.facts, steps);
}

/** A folder's graph, with its columns traced. */
export const traceProject = (dir: string, flags: ProjectFlags, steps = false): Promise<Graph> =>
  withBuild(dir, flags, (build) => tracedGraph(build, steps));

/** A folder's tasks and tables, with no column traced. */
export const taskGraphOf = (dir: string, flags: ProjectFlags): Promise<TaskGraph> =>
  withBuild(dir, flags, async (build) => {
    await buildTasks(build);
    return wholeTaskGraph(build.facts);
  });

/** As little of a folder as a DAG needs. */
export const skeletonOfFolder = (dir: string, flags: ProjectFlags): Promise<Skeleton> =>
  withBuild(dir, flags, async (build, _, cache) => {
    await buildTasks(build);
    return cache ? cachedSkeleton(build.facts, cache.outlineRows) : storedSkeleton(build.facts);
  });
