import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createApp } from "../../functions/app.ts";
import { publish } from "../../functions/ingest/publish.ts";
import { storeSource } from "../../functions/ingest/sources.ts";
import { createLocalServices } from "../../functions/local-events.ts";
import { planFiles } from "../../lib/projects/plan.ts";
import { memoryObjectStore, memoryRecordStore } from "../../lib/stores/memory.ts";

export async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The real app on memory stores, with a clock that a test can move on. */
export async function startServer(variables = {}) {
  const clock = { ahead: 0 };
  const services = createLocalServices({
    objects: memoryObjectStore(),
    records: memoryRecordStore(),
    variables,
    loopback: true,
    now: () => Date.now() + clock.ahead,
    log() {},
  });
  const listening = await listen(getRequestListener(createApp(services).fetch, { overrideGlobalObjects: false }));

  async function push(repo, texts, details = {}) {
    const bytesOf = async (path) => new TextEncoder().encode(texts[path]);
    const files = [];
    for (const [path, reader] of await planFiles(Object.keys(texts), bytesOf, details.options ?? {})) {
      files.push({ path, ...(await storeSource(services, repo, reader, await bytesOf(path))) });
    }
    clock.ahead += 1;
    await publish(services, repo, { branch: "main", files, ...details });
    await services.settled();
  }
  return { ...listening, clock, push };
}
