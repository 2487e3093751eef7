import process from "node:process";
import { HeadwaterError, messageOf } from "../../lib/model/errors.ts";
import { startHost } from "./process-host.ts";

async function start(): ReturnType<typeof startHost> {
  const host = await startHost(process.env.HEADWATER_STATE || ".headwater");
  if (host.services.settings.tokens.length > 0) return host;
  // `deno serve` chooses the address, and by default listens on all of them.
  throw new HeadwaterError("invalid", "configuration: HEADWATER_TOKENS is not set; `headwater token` makes one");
}

const { app } = await start().catch((error) => {
  console.error(messageOf(error));
  process.exit(2);
});

export default { fetch: (request: Request): Response | Promise<Response> => app.fetch(request) };
