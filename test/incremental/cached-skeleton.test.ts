import assert from "node:assert/strict";
import { test } from "node:test";
import { cachedSkeleton } from "../../lib/graph/assemble/stored-skeleton.ts";
import { dag } from "../../lib/graph/dag.ts";
import { seeded } from "../functions/random.ts";
import { incremental, outlineRowsInMemory } from "./edits.ts";

const MODELS = 400;
const model = (number, source) => `CREATE TABLE mart.m${number} AS SELECT id FROM ${source}`;
const chain = () =>
  Object.fromEntries(
    Array.from({ length: MODELS }, (_, number) => [`m${number}.sql`, model(number, `mart.m${number >> 1}x`)]),
  );

test("a DAG from kept rows follows edits, and the rows are made again only after many", async () => {
  const random = seeded(7);
  const [files, update, store] = [chain(), incremental({ waveSize: 50 }), outlineRowsInMemory()];
  const edits = [
    (number) => model(number, `mart.m${random.below(MODELS)}`),
    (number) => `INSERT INTO mart.m${random.below(MODELS)} SELECT id FROM raw.r${number}`,
    (number) => `CREATE VIEW mart.m${number} AS SELECT id FROM delta.\`/lake/${number % 2}\``,
    (number) => `CREATE TABLE mart.m${number} (id int) LOCATION '/lake/${number % 2}/'`,
    () => "",
  ];
  const writes = [];
  for (let round = 0; round < 15; round++) {
    const { facts, graph } = await update(files, { dialect: "databricks" });
    assert.deepEqual(dag(await cachedSkeleton(facts, store)), dag(graph), `round ${round}`);
    writes.push(store.writes);
    const number = random.below(MODELS);
    files[`m${number}.sql`] = edits[round % edits.length](number);
  }
  assert.deepEqual(writes.slice(0, 3), [1, 1, 1]);
  assert.ok(store.writes > 1 && store.writes < 5, `written ${store.writes} times`);
});

test("a name that only the kept rows still have selects nothing", async () => {
  const [files, update, store] = [chain(), incremental({ waveSize: 50 }), outlineRowsInMemory()];
  await cachedSkeleton((await update({ ...files, "gone/g.sql": "SELECT id FROM raw.g" })).facts, store);
  const skeleton = await cachedSkeleton((await update(files)).facts, store);
  assert.equal(store.writes, 1);
  assert.throws(() => dag(skeleton, { pipeline: "gone" }), /unknown pipeline/);
  assert.throws(() => dag(skeleton, { select: "raw.g+" }), /raw\.g/);
});
