import { get, request } from "../client.ts";
import { keysOf, testServer } from "../server.ts";

export const model = (table) => `SELECT id FROM ${table}`;

/** Many models, each with content of its own. */
export const models = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`models/${n % 7}/m${n}.sql`, model(`raw.t${n}`)]));

/** A test server with one repository, `warehouse`, and a clock that moves only when a test says so. */
export function deployment(variables = {}) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const server = testServer({ variables, now: () => clock.now });
  const remote = { ...server.remote, repo: "warehouse" };
  return {
    ...server,
    clock,
    request: (path, init) => request(remote, path, init),
    json: (path) => get(remote, path),
    /** Delivers events until there are none, and resolves to those that failed. */
    async deliver() {
      const failed = [];
      while (server.events.length > 0) failed.push(...(await server.deliver()).failed);
      return failed;
    },
    keys: (prefix) => keysOf(server.objects, prefix),
    async edges(ref = "") {
      const { tables } = await get(remote, `lineage?ref=${encodeURIComponent(ref)}`);
      return tables.map(({ source, target }) => `${source} -> ${target}`).sort();
    },
    failures: async () => (await get(remote, "pushes")).pushes.flatMap(({ reason }) => reason ?? []),
  };
}
