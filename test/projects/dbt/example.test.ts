import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { it } from "node:test";
import { analyzeFiles } from "../../../lib/analyze.ts";
import { get, push, request } from "../../functions/client.ts";
import { testServer } from "../../functions/server.ts";

const folder = new URL("../../../examples/dbt/", import.meta.url);
const files = Object.fromEntries(
  readdirSync(folder, { recursive: true })
    .filter((path) => /\.\w+$/.test(path))
    .map((path) => [path.replaceAll("\\", "/"), readFileSync(new URL(path, folder), "utf8")]),
);

it("serves the example's lineage after a push, and follows an edit to a macro", async () => {
  const { remote, deliver } = testServer();
  const walk = "lineage?table=daily_takings&column=electric_takings&direction=upstream&format=text";
  await push(remote, files);
  assert.deepEqual(await deliver(), { failed: [] });

  const { untraced, diagnostics } = await get(remote, "lineage");
  assert.deepEqual([untraced, diagnostics], [[], []]);
  assert.deepEqual((await get(remote, "dag?select=%2Bdaily_takings")).stages, [
    ["stg_rides"],
    ["priced_rides"],
    ["daily_takings"],
  ]);
  const before = await (await request(remote, walk)).text();
  assert.match(before, /<- analytics\.tariffs\.pence_per_minute/);
  assert.match(before, /<- raw\.rides\.ended_at {2}\[extract\(epoch from ended_at - started_at\) \/ 60\]/);

  const macro = "macros/minutes_between.sql";
  await push(remote, { ...files, [macro]: files[macro].replace("{{ last }} -", "docked_at -") });
  await deliver();
  assert.match(await (await request(remote, walk)).text(), /<- raw\.rides\.docked_at/);
});

it("gives the example's descriptions, owners and exposure", async () => {
  const { tasks, tables } = await analyzeFiles(files);
  const task = (name) => tasks.find((one) => one.name === name);
  assert.equal(task("daily_takings").description, "What each station took on each day, in pounds, by kind of bike.");
  assert.equal(task("daily_takings").owner, "Finance team");
  const { owner, reads, writes } = task("takings_dashboard");
  assert.deepEqual(
    [owner, reads.map((table) => tables[table].name), writes],
    ["Operations team", ["analytics.daily_takings", "history.station_history"], []],
  );
});
