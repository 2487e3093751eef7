import { Blobs, MissingBlob, pageCache } from "../../lib/engine/blobs.ts";
import { isFinished } from "../../lib/engine/build.ts";
import { type GraphBuild, openBuild, STAGES, setFiles, setOptions } from "../../lib/link.ts";
import { HeadwaterError } from "../../lib/model/errors.ts";
import type { Budget } from "../budget.ts";
import type { Progress } from "../problem.ts";
import type { Services } from "../services.ts";
import { graphBlobs, pageCacheOf } from "../state/graph-blobs.ts";
import type { Finished } from "../state/graphs.ts";
import type { Draft } from "../state/roots.ts";
import { LostTree, treeReader } from "../state/tree.ts";
import { changedFiles } from "./changed-files.ts";
import { emptyDraft } from "./first-draft.ts";
import { LinkSources } from "./link-sources.ts";

const WAVE_SIZE = 64;
/** A link of many files would fill the shared cache with pages that it has done with, and so leave the heap no room. */
const LARGE_LINK = { files: 500, cacheBytes: 5_000_000 };

/** How far one step may go. */
export interface Allowance {
  budget: Budget;
  /** The most files that it may read itself. */
  extractions: number;
  memoryBytes: number;
  /** Is told how far the link has got, between waves, and says whether its time is up. */
  isOver(draft: Draft): boolean;
}

const sum = (counts: Map<string, number>): number => [...counts.values()].reduce((a, b) => a + b, 0);

/** Counts the files that are read, and after them the link's computations, whose total grows as they find more. */
export const progressOf = ({ fedUpTo, fed, files, runs, waiting }: Draft): Progress =>
  fedUpTo === undefined
    ? { done: files + runs, total: files + runs + waiting }
    : { done: Math.min(fed, files), total: files };

async function runStep(services: Services, repo: string, from: Draft, allowance: Allowance): Promise<Draft> {
  const { budget, memoryBytes } = allowance;
  const draft = { ...from };
  const sources = new LinkSources(services, repo, budget);
  const pages = from.fed > LARGE_LINK.files ? pageCache(LARGE_LINK.cacheBytes) : pageCacheOf(services);
  const blobs = new Blobs(graphBlobs(services, repo, budget.metered(services.records)), pages);
  const lastStage = STAGES.indexes;
  const build: GraphBuild = openBuild({ blobs, root: from.root, sources, lastStage, waveSize: WAVE_SIZE, memoryBytes });
  const mustPause = async (): Promise<boolean> => {
    await budget.yieldNowAndThen();
    draft.runs = from.runs + sum(build.runs);
    draft.waiting = sum(build.waiting());
    return allowance.isOver(draft) || budget.isSpent;
  };

  /** Gives the build its options and the files that changed, each once its record is stored. */
  async function feed(past: string): Promise<void> {
    const trees = treeReader(services, repo);
    const tree = await trees.open(draft.tree);
    const base = draft.base === undefined ? undefined : await trees.open(draft.base);
    const { env = tree.options.env, trustDependsOn = tree.options.trustDependsOn } = draft.overrides;
    if (past === "") await setOptions(build, { ...tree.options, env, trustDependsOn });
    let extractions = allowance.extractions;
    for await (const batch of changedFiles(trees, base, tree, past)) {
      const absent = await sources.unextracted(batch.flatMap(({ source }) => source ?? []));
      const wanted = new Map<string, string>();
      const firstLeft = batch.findIndex(({ source = "", path }) => {
        if (!absent.delete(source)) return false;
        if (wanted.size === extractions) return true;
        wanted.set(source, path);
        return false;
      });
      const taken = firstLeft < 0 ? batch : batch.slice(0, firstLeft);
      await sources.extract(wanted);
      extractions -= wanted.size;
      await setFiles(build, taken);
      draft.fed += taken.length;
      draft.fedUpTo = taken.at(-1)?.key ?? draft.fedUpTo;
      if (firstLeft >= 0 || (await mustPause())) return;
    }
    draft.fedUpTo = undefined;
  }

  if (draft.fedUpTo !== undefined) await feed(draft.fedUpTo);
  if (draft.fedUpTo === undefined) await build.advance(lastStage, mustPause);
  await mustPause();
  return { ...draft, root: await build.save() };
}

/** Takes a link further, and resolves to its next checkpoint. All that it writes is keyed by content. */
async function advanceDraft(services: Services, repo: string, draft: Draft, allowance: Allowance): Promise<Draft> {
  if (allowance.budget.isSpent) return draft;
  try {
    return await runStep(services, repo, draft, allowance);
  } catch (error) {
    // Starting from nothing needs no earlier tree, and writes every blob again.
    if (!(error instanceof MissingBlob || (error instanceof LostTree && draft.base !== undefined))) throw error;
    services.log({ level: "error", repo, tree: draft.tree, error: `${error.message}; linking from the start` });
    return runStep(services, repo, emptyDraft(draft), allowance);
  }
}

/** One step of a link: how it ended, or else its next checkpoint. Neither is stored yet. */
export async function takeStep(
  services: Services,
  repo: string,
  draft: Draft,
  allowance: Allowance,
): Promise<Finished | { state: "paused"; draft: Draft }> {
  try {
    const next = await advanceDraft(services, repo, draft, allowance);
    return next.fedUpTo === undefined && isFinished(next.root)
      ? { state: "linked", root: next.root }
      : { state: "paused", draft: next };
  } catch (error) {
    if (error instanceof HeadwaterError) return { state: "failed", kind: error.kind, message: error.message };
    throw error;
  }
}
