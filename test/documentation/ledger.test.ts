import assert from "node:assert/strict";
import { test } from "node:test";
import { LedgerError, ledgerOf, readHistory, recordVersions } from "../../lib/documentation/ledger.ts";
import { descriptionsIn } from "../../lib/documentation/versions.ts";
import { memoryObjectStore } from "../../lib/stores/memory.ts";

const newLedger = () => ledgerOf(memoryObjectStore(), "shop");
const described = (texts, root = "") =>
  descriptionsIn({
    projects: [{ root }],
    tasks: Object.entries(texts).map(([name, description]) => ({ name, description, project: 0 })),
  });
const record = async (ledger, texts, sequence) =>
  (await recordVersions(ledger, described(texts), { time: 0, sequence })).map(
    (v) => `${v.task} ${v.version} ${v.status}`,
  );
const textsOf = async (ledger) =>
  (await readHistory(ledger)).tasks.map(
    ({ task, versions }) => `${task}: ${versions.map(({ text }) => text).join(", ")}`,
  );

test("a version rises only when the text changes", async () => {
  const ledger = newLedger();
  assert.deepEqual(await record(ledger, { b: "one\ntwo", a: "x", c: undefined }), ["a 1 new", "b 1 new"]);
  assert.deepEqual(await record(ledger, { b: "one \r\ntwo\n", a: "y" }), ["a 2 changed", "b 1 unchanged"]);
  assert.deepEqual(await record(ledger, { a: "x" }), ["a 3 changed"]);
});

test("a task that goes and returns goes on from its last version", async () => {
  const ledger = newLedger();
  await record(ledger, { a: "x", b: "x" });
  assert.deepEqual(await record(ledger, { a: " " }), []);
  assert.deepEqual(await record(ledger, { a: "x", b: "y" }), ["a 1 unchanged", "b 2 changed"]);
});

test("a task keeps its versions when another project takes its name", () => {
  assert.deepEqual(described({ "shop/orders": "x" }, "shop/"), described({ orders: "x" }, "shop/"));
});

test("a late or repeated push records nothing, even after one that changed nothing", async () => {
  const ledger = newLedger();
  await record(ledger, { a: "first" }, 1);
  await record(ledger, { a: "first" }, 3);
  await record(ledger, { a: "late" }, 2);
  await record(ledger, { a: "repeated" }, 3);
  assert.deepEqual(await textsOf(ledger), ["a: first"]);
});

test("writers that race lose nothing and record nothing twice", async () => {
  const ledger = newLedger();
  await Promise.all(["a", "b", "c"].map((name) => record(ledger, { [name]: name, shared: "same" })));
  assert.deepEqual(await textsOf(ledger), ["a: a", "b: b", "c: c", "shared: same"]);
});

test("damaged state, or that of a later release, is refused and kept", async () => {
  for (const [stored, message] of [
    ['{"format":1,"seq', /is damaged/],
    ['{"format":1,"sequence":0,"tasks":[{"task":"a"}]}', /is damaged/],
    ["", /is damaged/],
    ['{"format":2}', /format 2, from a later release/],
  ]) {
    const ledger = newLedger();
    await ledger.store.put(ledger.key, new TextEncoder().encode(stored));
    await assert.rejects(record(ledger, { a: "x" }), message);
    await assert.rejects(readHistory(ledger), LedgerError);
    assert.equal(new TextDecoder().decode((await ledger.store.get(ledger.key)).bytes), stored);
  }
});
