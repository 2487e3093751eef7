import assert from "node:assert/strict";
import { test } from "node:test";
import { Blobs, pageCache } from "../../lib/engine/blobs.ts";
import { Build, isFinished } from "../../lib/engine/build.ts";
import { ruleTopic, topic } from "../../lib/engine/topic.ts";
import { markReachable } from "../../lib/link.ts";
import { seeded } from "../functions/random.ts";
import { memoryBlobs } from "./memory-blobs.ts";

const SENDERS = ruleTopic(10, "senders");
const INBOXES = ruleTopic(20, "inboxes");
const NOTES = topic("notes");
const COUNTS = topic("counts");
const PADDING = "x".repeat(400);

const RULES = {
  [SENDERS.name]: {
    topic: SENDERS,
    run(sender, computation) {
      for (const name of computation.first(SENDERS, sender))
        computation.declare(INBOXES, name, computation.first(NOTES, name + PADDING) ?? PADDING);
    },
  },
  [INBOXES.name]: {
    topic: INBOXES,
    run: (name, computation) => computation.declare(COUNTS, name, computation.all(INBOXES, name).length),
  },
};

const sendersOf = (random, count) =>
  Array.from({ length: count }, (_, index) => ({
    name: `sender${index}`,
    value: Array.from({ length: 4 }, () => `inbox${random.below(count)}`),
  }));

/** Builds in jobs of `waves` waves. Each job starts from the last one's root, and from only what that root reaches. */
async function build(store, inputs, waves, from = { indexes: {}, queues: {} }) {
  const drafts = [];
  for (let root = from; ; ) {
    const blobs = new Blobs(store, pageCache(1_000_000));
    const options = { ruleOf: (name) => RULES[name], context: {}, lastStage: 99, waveSize: 100, memoryBytes: 1e9 };
    const job = new Build({ ...options, blobs, root });
    if (drafts.length === 0) await job.set(SENDERS, inputs);
    let left = waves;
    await job.advance(99, () => --left === 0);
    root = JSON.parse(JSON.stringify(await job.save()));
    if (isFinished(root)) return { root, drafts };
    drafts.push(root);
    const [reached, moved] = [new Set(), store.moved.bytes];
    await markReachable(blobs, root, (id) => !reached.has(id) && Boolean(reached.add(id)));
    for (const id of store.texts.keys()) if (!reached.has(id)) store.texts.delete(id);
    store.moved.bytes = moved;
  }
}

const hasMerged = (drafts, index) =>
  drafts.some(({ backlogs }) => backlogs?.[index]?.batches.length > 2 && backlogs[index].mergedUpTo !== "");

test("scattered changes that are put off and merged give the root that one job would, removals included", async () => {
  const random = seeded(1);
  const store = memoryBlobs();
  const [first, second] = [sendersOf(random, 1200), sendersOf(random, 1200)];
  const inOneJob = async (inputs) => (await build(memoryBlobs(), inputs, -1)).root;

  const made = await build(store, first, 1);
  assert.ok(hasMerged(made.drafts, INBOXES.name));
  assert.deepEqual(made.root, await inOneJob(first));

  const edited = await build(store, second, 1, made.root);
  assert.ok(hasMerged(edited.drafts, `?${NOTES.name}`));
  assert.deepEqual(edited.root, await inOneJob(second));
});

test("three times as many scattered facts, in three times as many jobs, move about three times the bytes", async () => {
  const movedBy = async (count) => {
    const store = memoryBlobs();
    await build(store, sendersOf(seeded(2), count), 2);
    return store.moved.bytes;
  };
  const growth = (await movedBy(3600)) / (await movedBy(1200));
  assert.ok(growth < 3.6, `the bytes grow ${growth} times`);
});
