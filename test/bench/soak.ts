// Mixed pushes and lookups against the built `headwater serve` on loopback. Usage: tsx test/bench/soak.ts [SECONDS]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../cli/running-server.ts";
import { columnsAt, get, push } from "../functions/client.ts";
import { generated, shop } from "../functions/projects.ts";
import { seeded } from "../functions/random.ts";
import { memoryOf, REPORTS_MEMORY } from "./server-memory.ts";

const MODELS = 200;
const SAMPLES = 10;
const seconds = Number(process.argv[2] ?? 300);
const random = seeded(1);
const state = mkdtempSync(join(tmpdir(), "headwater-soak-"));
// A small cache is soon full, so that any later growth is a leak.
const running = await serve(["--no-folder", "--state", state], { HEADWATER_CACHE_MB: "2" }, REPORTS_MEMORY);
const remotes = ["north", "south"].map((repo) => ({ server: running.server, repo }));
const models = generated(MODELS, 10);
const counts = { pushes: 0, lookups: 0, errors: 0 };

try {
  for (const remote of remotes) await push(remote, { ...models, ...shop() });
  const started = Date.now();
  const repeat = async (kind: "pushes" | "lookups", step: () => Promise<unknown>) => {
    while (Date.now() < started + seconds * 1000) {
      await step().then(
        () => counts[kind]++,
        (error) => counts.errors++ < 5 && console.error(error),
      );
    }
  };
  const pushers = remotes.map((remote) =>
    repeat("pushes", async () => {
      const column = `added${counts.pushes}`;
      await push(remote, { ...models, ...shop(column) });
      assert.equal((await columnsAt(remote, "mart.orders")).at(-1), column);
    }),
  );
  const readers = Array.from({ length: 6 }, () =>
    repeat("lookups", async () => {
      const walk = `lineage?table=m${random.below(MODELS)}&column=c${random.below(10)}&depth=3`;
      assert.ok((await get(random.pick(remotes), walk)).columns.length > 0);
    }),
  );
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await new Promise((resume) => setTimeout(resume, started + (sample * seconds * 1000) / SAMPLES - Date.now()));
    console.log(
      JSON.stringify({ seconds: Math.round((Date.now() - started) / 1000), ...counts, ...(await memoryOf(running)) }),
    );
  }
  await Promise.all([...pushers, ...readers]);
  if (counts.errors > 0) process.exitCode = 1;
} finally {
  await running.kill();
  rmSync(state, { recursive: true });
}
