import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { analyze } from "../../lib/index.ts";
import { renderDag } from "../../lib/render/dag.ts";

const dagOf = async (files, query = {}) => (await analyze(files)).dag(query);
const FILES = {
  "staging/a.sql": "SELECT x FROM raw.s",
  "staging/b.sql": "SELECT x FROM a",
  "marts/c.sql": "SELECT x FROM b",
  "marts/d.sql": "SELECT c.x FROM c, a",
  "marts/e.sql": "SELECT x FROM raw.other",
};

test("tasks fall into stages, and what nothing fills is external", async () => {
  const { level, stages, external, edges } = await dagOf(FILES);
  assert.deepEqual(
    { level, stages, external },
    { level: "action", stages: [["e", "a"], ["b"], ["c"], ["d"]], external: ["raw.other", "raw.s"] },
  );
  assert.deepEqual(
    edges.find(({ source }) => source === "b"),
    { source: "b", target: "c", tables: ["b"] },
  );
});

test("a cycle is an error with its path, and leaves no stages", async () => {
  const { diagnostics, stages, cycles } = await dagOf({
    "a.sql": "SELECT x FROM c",
    "b.sql": "SELECT x FROM a",
    "c.sql": "SELECT x FROM b",
  });
  assert.deepEqual(
    diagnostics.map(({ severity, message }) => [severity, message]),
    [["error", "circular dependency detected: a -> b -> c -> a"]],
  );
  assert.deepEqual([stages, cycles], [[], [{ level: "action", path: ["a", "b", "c", "a"], rollUp: false }]]);
});

for (const [name, files] of Object.entries({
  "a task that reads its own table": { "t.sql": "INSERT INTO t SELECT x + 1 FROM t" },
  "two tasks that each read and write one table": {
    "a.sql": "INSERT INTO t SELECT x FROM t",
    "b.sql": "INSERT INTO t SELECT y FROM t",
  },
  "a script that goes back to a table": {
    "s.sql": "CREATE TABLE a AS SELECT x FROM s; CREATE TABLE b AS SELECT x FROM a; UPDATE a SET x = b.x FROM b",
  },
  "a script that copies a table and rebuilds it": {
    "s.sql": "CREATE TABLE old AS SELECT x FROM t; CREATE OR REPLACE TABLE t AS SELECT x FROM old",
  },
  "a loop between folders": {
    "p/a.sql": "SELECT x FROM s",
    "q/b.sql": "SELECT x FROM a",
    "p/c.sql": "SELECT x FROM b",
  },
})) {
  test(`${name} is no cycle`, async () => {
    for (const level of ["task", "pipeline"]) {
      const { cycles, diagnostics, stages } = await dagOf(files, { level });
      assert.deepEqual([cycles, diagnostics], [[], []]);
      assert.ok(stages.length > 0);
    }
  });
}

test("no task waits for a declaration", async () => {
  const { stages } = await dagOf({
    "ddl.sql": "CREATE TABLE s (x int); CREATE TABLE t (x int)",
    "load.sql": "INSERT INTO t SELECT x FROM s",
  });
  assert.deepEqual(stages, [["t"]]);
});

test("a temporary table passes on what filled it, and orders nothing itself", async () => {
  const { edges } = await dagOf({
    "s.sql": "SELECT x FROM raw",
    "f.sql":
      "CREATE TEMP TABLE w AS SELECT x FROM s; CREATE TABLE a AS SELECT x FROM w; CREATE TABLE b AS SELECT x FROM w",
  });
  assert.deepEqual(
    edges.map(({ source, target }) => `${source} -> ${target}`),
    ["s -> a", "s -> b"],
  );
});

for (const [query, expected] of [
  [{ select: "b" }, "b"],
  [{ select: "+b" }, "a | b"],
  [{ select: "b+" }, "b | c | d"],
  [{ select: "+b+" }, "a | b | c | d"],
  [{ select: "1+c+1" }, "b | c | d"],
  [{ select: "a c" }, "a | c"],
  [{ select: "a,e" }, "e a"],
  [{ select: "path:marts", exclude: "d" }, "c e"],
  [{ select: "path:*/?.sql", exclude: "b+" }, "e a"],
  [{ select: "raw.o*+" }, "e"],
  [{ select: "raw.s+1" }, "a"],
  [{ pipeline: "staging" }, "a | b"],
]) {
  test(`${JSON.stringify(query)} selects ${expected}`, async () => {
    assert.equal((await dagOf(FILES, query)).stages.map((stage) => stage.join(" ")).join(" | "), expected);
  });
}

test("a selector that matches nothing is an error", async () => {
  await assert.rejects(
    dagOf({ "orders.sql": "SELECT x FROM s" }, { select: "+order" }),
    /unknown model "order"; did you mean orders/,
  );
});

test("a DAG past its limit is marked", async () => {
  const { nodes, truncated } = await dagOf(FILES, { limit: 2 });
  assert.deepEqual([nodes.length, truncated], [2, true]);
});

test("as text, a model with two parents is under both", async () => {
  const expected = [
    "raw.other",
    "└── e",
    "",
    "raw.s",
    "└── a",
    "    └── b",
    "        └── c",
    "            └── d",
    "    └── d",
  ];
  assert.equal(await renderDag(await analyzeFiles(FILES), {}, "text"), expected.join("\n"));
});

test("names stay text in DOT and Mermaid", async () => {
  const graph = await analyzeFiles({ "a.sql": 'CREATE TABLE "x""]; <b>\\" AS SELECT 1 AS n' }, { dialect: "postgres" });
  assert.match(await renderDag(graph, {}, "dot"), /^ {2}"x\\"\]; <b>\\\\";$/m);
  assert.match(await renderDag(graph, {}, "mermaid"), /^ {2}n0\["x#34;#93;#59; #60;b#62;#92;"\]$/m);
});
