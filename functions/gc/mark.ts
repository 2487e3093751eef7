import { Blobs, pageCache, parsePage } from "../../lib/engine/blobs.ts";
import { type Root, treesOf } from "../../lib/engine/build.ts";
import { childOf } from "../../lib/engine/read-pages.ts";
import { markReachable } from "../../lib/link.ts";
import type { Budget } from "../budget.ts";
import type { Services } from "../services.ts";
import type { Collection, Work } from "../state/collections.ts";
import { graphBlobs } from "../state/graph-blobs.ts";
import { keptManifests } from "../state/history.ts";
import { KEYS, sourceOfId } from "../state/keys.ts";
import { headsOf, type Repository } from "../state/repository.ts";
import { draftKey, readDraft, readOutcome } from "../state/roots.ts";
import { findPage, LostTree, readStoredTree, unlessLost } from "../state/tree.ts";
import { sourceOfLine } from "../state/tree-pages.ts";
import type { Marks } from "./marks.ts";

/** A collection that is running. */
export interface Collecting {
  services: Services;
  repo: string;
  state: Collection;
  marks: Marks;
  budget: Budget;
  dryRun: boolean;
}

const WORK_AT_ONCE = 12;
/** An index with more entries is taken a part at a time, so that a job can stop between parts. */
const ENTRIES_AT_ONCE = 1000;
const EMPTY_PAGE = "0";

/** A source's kind of mark is its reader. */
export const MARK = { manifest: "a manifest", tree: "a tree", files: "a page of files", blob: "a blob" } as const;

function keepTree({ state, marks }: Collecting, id: string, isHead = false): void {
  if (marks.add(MARK.tree, id)) state.pending.push({ kind: "tree", id, isHead });
}

function keepRoot({ state, marks }: Collecting, root: Root): void {
  // A queue has its rule's name, but refers to no blobs as that rule's index may.
  const trees = treesOf(root);
  for (const [name, page] of trees)
    if (!marks.has(MARK.blob, page.id)) state.pending.push({ kind: "index", name, page });
}

/** Keeps the commits that the repository lists. Where no push has said how many that is, it is all of them. */
export async function keepCommits(run: Collecting, repository: Repository | undefined): Promise<void> {
  run.state.pushes = repository?.pushes ?? 0;
  if (!repository) return;
  for (const { tree } of headsOf(repository)) keepTree(run, tree, true);
  for (const { id, tree } of await keptManifests(run.services, run.repo, repository, repository.keptFrom ?? 0)) {
    run.marks.add(MARK.manifest, id);
    keepTree(run, tree);
  }
}

/** Keeps what the links that are under way will go on from. */
export async function keepDrafts(run: Collecting): Promise<void> {
  for await (const { key } of run.services.objects.list(draftKey(run.repo, ""))) {
    const { value: draft } = await readDraft(run.services, key);
    if (!draft) continue;
    keepRoot(run, draft.root);
    if (draft.base) keepTree(run, draft.base);
  }
}

/** Marks all that lies under what is kept, and says whether it got to the end. */
export async function markPending(run: Collecting): Promise<boolean> {
  const { services, repo, state, marks, budget } = run;
  const store = graphBlobs(services, repo, budget.metered(services.records));
  // A lost page must not stop the marking of those beside it, which sound graphs may share.
  const get: typeof store.get = async (ids) => {
    const found = await store.get(ids);
    return new Map(ids.map((id) => [id, found.get(id) ?? EMPTY_PAGE]));
  };
  const blobs = new Blobs({ ...store, get }, pageCache(500_000));
  const keepFiles = (id: string): void => void (marks.add(MARK.files, id) && state.pending.push({ kind: "files", id }));

  async function mark(work: Work): Promise<void> {
    if (work.kind !== "index") budget.objectCalls--;
    if (work.kind === "tree") {
      const tree = await readStoredTree(services, repo, work.id).catch(unlessLost);
      if (!tree && work.isHead) state.damage = new LostTree(KEYS.tree(repo, work.id)).message;
      if (tree && "batches" in tree)
        for (const files of tree.batches) for (const { reader, sha256 } of files) marks.add(reader, sha256);
      else if (tree?.root) keepFiles(tree.root.id);
    } else if (work.kind === "files") {
      const stored = await findPage(services, repo, work.id);
      if (!stored) state.damage = new LostTree(KEYS.treePage(repo, work.id)).message;
      const { level, lines } = parsePage(stored?.text ?? EMPTY_PAGE);
      for (const line of lines) {
        const { reader, sha256 } = sourceOfId(sourceOfLine(line));
        if (level === 0) marks.add(reader, sha256);
        else keepFiles(childOf(line).id);
      }
    } else if (work.kind === "root") {
      const outcome = await readOutcome(services, repo, work.id);
      if (outcome?.state === "linked") keepRoot(run, outcome.root);
    } else if (!marks.has(MARK.blob, work.page.id)) {
      const page = work.page.count > ENTRIES_AT_ONCE ? await blobs.page(work.page.id) : undefined;
      if (!page?.level)
        return markReachable(blobs, { indexes: { [work.name]: work.page }, queues: {} }, (id) =>
          marks.add(MARK.blob, id),
        );
      marks.add(MARK.blob, work.page.id);
      for (const line of page.lines) keepRoot(run, { indexes: { [work.name]: childOf(line) }, queues: {} });
    }
  }

  while (state.pending.length > 0) {
    if (budget.isSpent) return false;
    // A tree of format 1 may be 15 MB.
    const batch = state.pending.splice(-WORK_AT_ONCE);
    for (const work of batch) if (work.kind === "tree") await mark(work);
    await Promise.all(batch.map((work) => work.kind !== "tree" && mark(work)));
    await budget.yieldNowAndThen();
  }
  return true;
}
