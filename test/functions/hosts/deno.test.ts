import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { startForge } from "../../stand-ins/forge.ts";
import { freePort } from "../../stand-ins/loopback.ts";
import { untilPasses } from "../client.ts";
import { models } from "../ingest/deployment.ts";
import { assertAnswers, FILES, HEADWATER_TOKENS, untilServing } from "./client.ts";
import { startDeno } from "./deno.ts";

const folder = mkdtempSync(join(tmpdir(), "headwater-deno-"));
const places = { HEADWATER_STATE: join(folder, "state"), DENO_DIR: join(folder, "cache") };
after(() => rmSync(folder, { recursive: true }));

describe("the Deno host", () => {
  it("answers about a webhook's push, from a folder", async (t) => {
    const forge = await startForge();
    t.after(forge.close);
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const HEADWATER_WEBHOOKS = JSON.stringify({ warehouse: forge.hook("gitlab") });
    const deno = startDeno(port, { ...places, HEADWATER_TOKENS, HEADWATER_WEBHOOKS });
    t.after(deno.stop);
    await untilServing(deno, `${url}/health`);

    forge.commit("main", { ...models(100), ...FILES });
    await fetch(`${url}/v1/repos/warehouse/webhook`, forge.delivery("gitlab", "refs/heads/main"));
    await untilPasses(() => assertAnswers(url, "warehouse"));
    assert.ok(!forge.requests.some((path) => path.includes("/blobs/")), "the archive was enough");
  });

  it("refuses to start without tokens", async (t) => {
    const deno = startDeno(await freePort(), places);
    t.after(deno.stop);
    assert.equal(await deno.exited, 2);
    assert.match(deno.output, /HEADWATER_TOKENS is not set/);
  });
});
