import { Blobs } from "../../lib/engine/blobs.ts";
import type { Root } from "../../lib/engine/build.ts";
import { Facts } from "../../lib/engine/facts.ts";
import { HeadwaterError } from "../../lib/model/errors.ts";
import type { Services } from "../services.ts";
import { graphBlobs, pageCacheOf } from "./graph-blobs.ts";
import type { Manifest } from "./repository.ts";
import { findOutcome, graphId, type Outcome, type Overrides, readOutcome, storeOutcome } from "./roots.ts";

export interface OpenedGraph {
  /** Names its content, within its repository. */
  id: string;
  root: Root;
  /** For this request only. A `MissingBlob` from it should be let through: the app then asks again. */
  facts: Facts;
}

export type Finished = Exclude<Outcome, { state: "damaged" }>;

/** Does as much of a link as a lookup may, and throws `StillExtracting` if that is not all. */
export type LinkOnDemand = (
  services: Services,
  repo: string,
  manifest: Manifest,
  overrides: Overrides,
) => Promise<Finished>;

/** Every route's call is one. */
export interface GraphReader {
  services: Services;
  link: LinkOnDemand;
}

/** A commit's graph. It throws `StillExtracting` until that is linked, and the cause if it cannot be. */
export async function openGraph(
  { services, link }: GraphReader,
  repo: string,
  manifest: Manifest,
  { env, trustDependsOn }: Overrides = {},
): Promise<OpenedGraph> {
  const overrides = { env, trustDependsOn };
  const id = await graphId(services, manifest.tree, overrides);
  const stored = await findOutcome(services, repo, id);
  const outcome = stored && stored.state !== "damaged" ? stored : await link(services, repo, manifest, overrides);
  if (outcome.state === "failed") throw new HeadwaterError(outcome.kind, outcome.message);

  const store = graphBlobs(services, repo);
  let discarding: Promise<void> | undefined;
  const discard = async (): Promise<void> => {
    // Nothing is damaged if `gc` has taken the root too, or another instance has replaced it.
    if (JSON.stringify(await readOutcome(services, repo, id)) === JSON.stringify(outcome))
      await storeOutcome(services, repo, id, { state: "damaged" });
  };
  const get: typeof store.get = async (ids) => {
    const found = await store.get(ids);
    if (found.size < ids.length) {
      discarding ??= discard();
      await discarding;
    }
    return found;
  };
  const { root } = outcome;
  return { id, root, facts: new Facts(new Blobs({ ...store, get }, pageCacheOf(services)), root) };
}
