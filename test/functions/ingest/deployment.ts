import assert from "node:assert/strict";
import { createApp } from "../../../functions/app.ts";
import { EVENT_PREFIXES, handleEvents } from "../../../functions/events.ts";
import { createServices } from "../../../functions/services.ts";
import { memoryObjectStore, memoryRecordStore } from "../../../lib/stores/memory.ts";

export const model = (table) => `SELECT id FROM ${table}`;

/** Many models, each with content of its own. */
export const models = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`models/${n % 7}/m${n}.sql`, model(`raw.t${n}`)]));

/** A server in memory, whose clock moves and whose events are delivered only when a test says so. */
export function deployment(variables = {}) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const now = () => clock.now;
  const store = memoryObjectStore(now);
  const events = [];
  const log = [];
  const objects = {
    ...store,
    async put(key, ...rest) {
      const written = await store.put(key, ...rest);
      if (written && EVENT_PREFIXES.some((prefix) => key.startsWith(prefix))) events.push(key);
      return written;
    },
  };
  const records = memoryRecordStore(now);
  const services = createServices({
    objects,
    records,
    variables,
    now,
    loopback: true,
    log: (entry) => log.push(entry),
  });
  const app = createApp(services);
  const request = (path, init) => app.request(`http://localhost/v1/repos/warehouse${path}`, init);
  const json = async (path) => (await request(path)).json();

  return {
    services,
    clock,
    events,
    log,
    request,
    json,
    /** Delivers events until there are none, and resolves to those that failed. */
    async deliver() {
      const failed = [];
      while (events.length > 0) failed.push(...(await handleEvents(services, events.splice(0))).failed);
      return failed;
    },
    async keys(prefix) {
      const keys = [];
      for await (const { key } of store.list(prefix)) keys.push(key);
      return keys;
    },
    async edges(ref = "") {
      const lineage = await json(`/lineage?ref=${encodeURIComponent(ref)}`);
      assert.ok(lineage.tables, JSON.stringify(lineage));
      return lineage.tables.map(({ source, target }) => `${source} -> ${target}`).sort();
    },
    failures: async () => (await json("/pushes")).pushes.flatMap(({ reason }) => reason ?? []),
  };
}
