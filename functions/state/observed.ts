import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { merged, type Observation, ObservationSchema } from "../../lib/exchange/observations.ts";
import { perServices, type Services } from "../services.ts";
import { KEYS } from "./keys.ts";
import { updateRepository } from "./repository.ts";
import { decodeStored, updateState, type Versioned } from "./versioned.ts";

const OBSERVED = { format: 1, schema: v.array(ObservationSchema) };

/** How long a walk may go without another instance's import, so that most walks make no store call for it. */
const FRESH_MS = 5000;
const BYTES_PER_OBSERVATION = 400;
const NOTHING: Versioned<Observation[]> = { value: [], etag: "" };

const recent = perServices(
  ({ settings }) =>
    new LRUCache<string, Versioned<Observation[]> & { readAt: number }>({
      maxSize: settings.cacheBytes,
      sizeCalculation: ({ value }) => Math.min((value.length + 1) * BYTES_PER_OBSERVATION, settings.cacheBytes),
    }),
);

export async function readObservations(
  services: Services,
  repo: string,
  maxAgeMs: number = FRESH_MS,
): Promise<Versioned<Observation[]>> {
  const known = recent(services).get(repo);
  const readAt = services.now();
  if (known && readAt - known.readAt < maxAgeMs) return known;
  const key = KEYS.observed(repo);
  const object = await services.objects.get(key);
  const unchanged = known?.etag === object?.etag ? known : undefined;
  const state =
    unchanged ?? (object ? { value: decodeStored(OBSERVED, key, object.bytes), etag: object.etag } : NOTHING);
  recent(services).set(repo, { ...state, readAt });
  return state;
}

export const ImportedSchema = v.object({
  /** The distinct edges that were given, those of them that are new, and how many the repository now has. */
  edges: v.number(),
  added: v.number(),
  total: v.number(),
});
export type Imported = v.InferOutput<typeof ImportedSchema>;

/** Stores all of the observations or none. With `replace`, the earlier ones are forgotten. */
export async function storeObservations(
  services: Services,
  repo: string,
  given: readonly Observation[],
  replace = false,
): Promise<Imported> {
  // First, so that no walk can miss edges that are stored.
  await updateRepository(services, repo, (state) => (state.observed ? undefined : { ...state, observed: true }));
  let before = 0;
  const stored = await updateState(services, OBSERVED, KEYS.observed(repo), (current = []) => {
    const kept = replace ? [] : current;
    before = kept.length;
    const { observations, changed } = merged(kept, given);
    return changed || replace ? observations : undefined;
  });
  recent(services).delete(repo);
  const total = stored?.length ?? 0;
  return { edges: given.length, added: total - before, total };
}
