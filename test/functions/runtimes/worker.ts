import { createApp } from "../../../functions/app.ts";
import { createLocalServices } from "../../../functions/local-events.ts";
import { memoryObjectStore, memoryRecordStore } from "../../../lib/stores/memory.ts";
import { keysOf } from "../server.ts";

const services = createLocalServices({
  objects: memoryObjectStore(),
  records: memoryRecordStore(),
  loopback: true,
  log() {},
});
const app = createApp(services);

export default {
  async fetch(request: Request, _env: unknown, context: { waitUntil(work: Promise<unknown>): void }) {
    if (request.url.endsWith("/records")) return Response.json(await keysOf(services.records));
    const response = await app.fetch(request);
    context.waitUntil(services.settled());
    return response;
  },
};
