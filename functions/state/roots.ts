import { LRUCache } from "lru-cache";
import * as v from "valibot";
import type { Options } from "../../lib/model/options.ts";
import { perServices, type Services } from "../services.ts";
import { encodeDerived, readDerived } from "./derived.ts";
import { GRAPH_VERSION, KEYS } from "./keys.ts";
import { PageRefSchema } from "./tree.ts";

/** What a reader may change of a push's options. */
export type Overrides = Pick<Options, "env" | "trustDependsOn">;

export const isAsPushed = ({ env, trustDependsOn }: Overrides): boolean =>
  env === undefined && trustDependsOn === undefined;

/** The ids of a tree's graphs under overrides start with this one's. */
export const pushedGraphId = (tree: string): string => `${tree}-${GRAPH_VERSION}`;

export async function graphId({ digest }: Services, tree: string, overrides: Overrides): Promise<string> {
  if (isAsPushed(overrides)) return pushedGraphId(tree);
  const hash = await digest(JSON.stringify([overrides.env, overrides.trustDependsOn]));
  return `${pushedGraphId(tree)}-${hash.slice(0, 24)}`;
}

const Trees = v.record(v.string(), PageRefSchema);
const Backlogs = v.record(v.string(), v.object({ batches: v.array(PageRefSchema), mergedUpTo: v.string() }));
const RootSchema = v.object({ indexes: Trees, queues: Trees, backlogs: v.optional(Backlogs) });

const OutcomeSchema = v.variant("state", [
  v.object({ state: v.literal("linked"), root: RootSchema }),
  /** The commit cannot be linked, for a cause that is in its files or options. */
  v.object({ state: v.literal("failed"), kind: v.picklist(["invalid", "not-found"]), message: v.string() }),
  /** A reader found a page missing, so it must be built from nothing. */
  v.object({ state: v.literal("damaged") }),
]);

/** How a link ended. It is written last, so a graph is there whole or not at all. */
export type Outcome = v.InferOutput<typeof OutcomeSchema>;

const known = perServices(() => new LRUCache<string, Outcome>({ max: 200 }));

function remember(services: Services, key: string, outcome: Outcome | undefined): void {
  known(services).set(key, outcome?.state === "damaged" ? undefined : outcome);
}

/** From the store, even if this instance knows it. */
export async function readOutcome(services: Services, repo: string, id: string): Promise<Outcome | undefined> {
  const { value } = await readDerived(services, OutcomeSchema, KEYS.root(repo, id));
  remember(services, KEYS.root(repo, id), value);
  return value;
}

export async function findOutcome(services: Services, repo: string, id: string): Promise<Outcome | undefined> {
  return known(services).get(KEYS.root(repo, id)) ?? readOutcome(services, repo, id);
}

export async function storeOutcome(services: Services, repo: string, id: string, outcome: Outcome): Promise<void> {
  remember(services, KEYS.root(repo, id), outcome);
  await services.objects.put(KEYS.root(repo, id), await encodeDerived(services, outcome));
}

const DraftSchema = v.object({
  tree: v.string(),
  files: v.number(),
  overrides: v.object({ env: v.optional(v.string()), trustDependsOn: v.optional(v.boolean()) }),
  root: RootSchema,
  /** The tree of the graph that it started from. */
  base: v.optional(v.string()),
  /** While the changed files are being given to the build: the key of the last one. */
  fedUpTo: v.optional(v.string()),
  /** How many files it has been given, and how many computations have run and wait to. */
  fed: v.number(),
  runs: v.number(),
  waiting: v.number(),
  /** When it was written, in milliseconds since 1970, and by whom. */
  time: v.number(),
  by: v.picklist(["job", "lookup"]),
});

/**
 * A link's checkpoint, which is also its job: each write of it is the event for the next step. Only one of two steps
 * from the same checkpoint can write, so a repeated delivery forks nothing.
 */
export type Draft = v.InferOutput<typeof DraftSchema>;

export const draftKey = (repo: string, id: string): string => KEYS.job(repo, `link-${id}`);

export const readDraft = (services: Services, key: string): Promise<{ value?: Draft; etag?: string }> =>
  readDerived(services, DraftSchema, key);
