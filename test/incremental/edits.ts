import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { it } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { Blobs, pageCache } from "../../lib/engine/blobs.ts";
import { cachedSkeleton, storedSkeleton } from "../../lib/graph/assemble/stored-skeleton.ts";
import { dag } from "../../lib/graph/dag.ts";
import { lineage } from "../../lib/graph/lineage.ts";
import { RANKS } from "../../lib/graph/link/topics.ts";
import { openBuild, STAGES, setFiles, setOptions, wholeGraph } from "../../lib/link.ts";
import { decodeRecord, encodeRecord, extract } from "../../lib/projects/extract.ts";
import { planFiles } from "../../lib/projects/plan.ts";
import { memoryBlobs } from "../engine/memory-blobs.ts";
import { seeded } from "../functions/random.ts";

/** A repository whose graph is kept in pages, and brought up to date as a server does it: by instances with cold caches. */
export function incremental({ waveSize = 4, pauses = () => false } = {}) {
  const store = memoryBlobs();
  const records = new Map();
  const sources = { record: async (source) => decodeRecord(records.get(source)) };
  let known = new Map();
  let root: Parameters<typeof openBuild>[0]["root"];
  const open = () =>
    openBuild({
      blobs: new Blobs(store, pageCache(200_000)),
      root,
      sources,
      lastStage: STAGES.indexes,
      waveSize,
      memoryBytes: 20_000,
    });

  /** Resolves to the new root and graph, and to how many computations each rule ran, by its name without the stage. */
  return async (files, options = {}) => {
    const now = new Map();
    for (const [path, reader] of await planFiles(Object.keys(files), async (file) => files[file], options)) {
      const source = `${reader}/${createHash("sha256").update(files[path]).digest("hex")}`;
      if (!records.has(source)) records.set(source, await encodeRecord(await extract(reader, files[path])));
      now.set(path, source);
    }
    const changed = [...new Set([...known.keys(), ...now.keys()])].filter((path) => known.get(path) !== now.get(path));
    known = now;

    let build = open();
    await setOptions(build, options);
    await setFiles(
      build,
      changed.map((path) => ({ path, source: now.get(path) })),
    );
    const [runs, indexRuns] = [{}, {}];
    for (let done = false; !done; build = open()) {
      done = await build.advance(undefined, pauses);
      root = JSON.parse(JSON.stringify(await build.save()));
      for (const [rule, count] of build.runs) {
        const counts = Number.parseInt(rule, 10) > STAGES.columns ? indexRuns : runs;
        counts[rule.slice(3)] = (counts[rule.slice(3)] ?? 0) + count;
      }
    }
    return { root, runs, indexRuns, facts: build.facts, graph: await wholeGraph(build.facts) };
  };
}

/** Each `get` gives a copy, as reading a file does. */
export function outlineRowsInMemory() {
  let kept: unknown;
  return {
    writes: 0,
    get: () => structuredClone(kept),
    put(rows) {
      kept = structuredClone(rows);
      this.writes++;
    },
  };
}

const answers = (graph) => JSON.stringify([lineage(graph), dag(graph), graph.columns, graph.missingColumns], null, 1);

const pagesOf = ({ indexes: { [RANKS.name]: _ranks, ...indexes } }) => indexes;

/**
 * Adds the test that an incremental graph equals a fresh one, to the byte. `start(random)` gives a project as
 * `{ files, options }`, and each of `edits` is called with that project and `random`, and changes it in place.
 */
export function itEqualsFresh(name, start, edits, { seeds = [1, 2], rounds = 12 } = {}) {
  for (const seed of seeds) {
    it(`${name}: after random edits the incremental graph is the fresh one (seed ${seed})`, async () => {
      const random = seeded(seed);
      const project = { options: {}, ...start(random) };
      const update = incremental({ pauses: () => random.chance(0.1) });
      const outlineRows = outlineRowsInMemory();
      const made = [];
      const names = Object.keys(edits);
      for (let round = 0; round <= rounds; round++) {
        const { root, facts, graph } = await update(project.files, project.options);
        const story = `after ${made.join(", ")}`;
        assert.equal(answers(graph), answers(await analyzeFiles(project.files, project.options)), story);
        assert.deepEqual(dag(await storedSkeleton(facts)), dag(graph), story);
        assert.deepEqual(dag(await cachedSkeleton(facts, outlineRows)), dag(graph), story);
        const fresh = await incremental({ waveSize: 50 })(project.files, project.options);
        assert.deepEqual(pagesOf(root), pagesOf(fresh.root), story);
        // Each edit has its turn, with up to two others.
        for (const edit of [names[(round + seed) % names.length], random.pick(names), random.pick(names)].slice(
          0,
          1 + random.below(3),
        )) {
          edits[edit](project, random);
          made.push(edit);
        }
      }
    });
  }
}
