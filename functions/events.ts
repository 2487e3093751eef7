import pMap from "p-map";
import { messageOf } from "../lib/model/errors.ts";
import { handleManifest } from "./extract/manifest-event.ts";
import { handleSource } from "./extract/records.ts";
import { handleInbox } from "./ingest/inbox.ts";
import { handleJob } from "./ingest/jobs.ts";
import { problemOf, StillExtracting } from "./problem.ts";
import type { Services } from "./services.ts";

/** In the order that a batch is worked through, so that records are there before their manifest is linked. */
const HANDLERS: { prefix: string; atOnce: number; handle(services: Services, key: string): Promise<void> }[] = [
  { prefix: "sources/", atOnce: 6, handle: handleSource },
  { prefix: "jobs/", atOnce: 1, handle: handleJob },
  { prefix: "inbox/", atOnce: 1, handle: handleInbox },
  { prefix: "manifests/", atOnce: 1, handle: handleManifest },
];

/** The keys whose changes a host must deliver. Any other is ignored. */
export const EVENT_PREFIXES = HANDLERS.map(({ prefix }) => prefix);

/**
 * The extract function: handles the keys of objects that changed, which may come late, twice or out of order. It never
 * throws, and resolves to the keys that should be delivered again. Input that can never work is logged and let go.
 */
export async function handleEvents(services: Services, keys: readonly string[]): Promise<{ failed: string[] }> {
  const failed: string[] = [];
  for (const { prefix, atOnce, handle } of HANDLERS) {
    const handleOne = async (key: string): Promise<void> => {
      const started = services.now();
      try {
        await handle(services, key);
        services.log({ level: "info", event: key, outcome: "done", ms: services.now() - started });
      } catch (error) {
        const retry = problemOf(error).status >= 500;
        if (retry) failed.push(key);
        const level = error instanceof StillExtracting ? "info" : "error";
        const ms = services.now() - started;
        services.log({ level, event: key, outcome: retry ? "retry" : "dropped", ms, error: messageOf(error) });
      }
    };
    await pMap([...new Set(keys.filter((key) => key.startsWith(prefix)))], handleOne, { concurrency: atOnce });
  }
  return { failed };
}
