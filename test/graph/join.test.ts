import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { dag } from "../../lib/graph/dag.ts";
import { impact } from "../../lib/graph/impact/impact.ts";
import { joinGraphs } from "../../lib/graph/join.ts";
import { lineage } from "../../lib/graph/lineage.ts";
import { columnEdges, tableEdges } from "../edges.ts";
import { exampleFiles } from "../projects/example-files.ts";

/** Each repository is SQL, or SQL and options. The first is the home. */
async function joined(repositories) {
  const parts = [];
  for (const [repository, given] of Object.entries(repositories)) {
    const [sql, options = {}] = [given].flat();
    parts.push({ repository, graph: await analyzeFiles({ "job.sql": sql }, options) });
  }
  return joinGraphs(parts, parts[0].repository);
}

const ORDERS = "CREATE TABLE s.orders AS SELECT id, amt FROM raw.o";
const WITHOUT_AMT = "CREATE TABLE s.orders AS SELECT id FROM raw.o";
const into = (graph, table) => columnEdges(lineage(graph, { table, direction: "upstream", depth: 1 }));

for (const name of ["dbt", "etl-craft", "lakehouse", "leapsql", "shop", "spark"]) {
  test(`${name} joined with nothing is itself`, async () => {
    const graph = await analyzeFiles(exampleFiles(name), {});
    const alone = joinGraphs([{ repository: name, graph }], name);
    const plain = (document) => JSON.stringify(document, (key, value) => (key === "repository" ? undefined : value));
    assert.deepEqual(JSON.parse(plain(lineage(alone))), JSON.parse(plain(lineage(graph))));
    assert.deepEqual(dag(alone).stages, dag(graph).stages);
  });
}

test("tables join by full name, and a one-part name stays in its repository", async () => {
  const graph = await joined({
    a: [`${ORDERS}; CREATE TABLE scratch AS SELECT id FROM s.orders`, { defaultCatalog: "main" }],
    b: ["CREATE TABLE s.r AS SELECT 1 AS n FROM main.s.orders, s.orders, scratch", { defaultCatalog: "bi" }],
  });
  assert.deepEqual(tableEdges(lineage(graph, { table: "bi.s.r", depth: 1 })), [
    "b:scratch -> bi.s.r",
    "bi.s.orders -> bi.s.r",
    "s.orders -> bi.s.r",
  ]);
});

test("a name with no catalog is not joined to one with a catalog, and both sides are told", async () => {
  const repositories = (sql) => ({
    a: [sql, { defaultCatalog: "main" }],
    b: "CREATE TABLE s.r AS SELECT amt FROM s.orders",
  });
  const graph = await joined(repositories(ORDERS));
  const { tables, untraced } = lineage(graph, { table: "main.s.orders", direction: "downstream" });
  assert.deepEqual(tables, []);
  assert.match(untraced[0].reason, /s\.orders is not joined to main\.s\.orders/);
  assert.equal(impact(graph, await joined(repositories(WITHOUT_AMT))).incomplete.length, 1);
});

test("* is spelled out from the columns that another repository knows, along a chain", async () => {
  const graph = await joined({
    c: ["CREATE TABLE c.t AS SELECT * EXCEPT (id) FROM b.t", { dialect: "databricks" }],
    b: "CREATE TABLE b.t AS SELECT *, amt * 2 AS twice FROM s.orders; INSERT INTO b.log SELECT * FROM s.orders",
    a: ORDERS,
  });
  assert.deepEqual(into(graph, "c.t"), ["b.t.amt -> c.t.amt", "b.t.twice -> c.t.twice"]);
  const { untraced, nodes } = lineage(graph);
  assert.deepEqual(untraced, []);
  assert.deepEqual(
    nodes.filter(({ partial }) => partial).map(({ name }) => name),
    ["b.log", "raw.o"],
  );
});

test("what lines up by position is not spelled out by name", async () => {
  const graph = await joined({
    a: `${ORDERS}; CREATE TABLE s.old AS SELECT amt, id FROM raw.o; CREATE TABLE s.log (k INT, v INT)`,
    b: `CREATE TABLE b.t AS SELECT * FROM s.orders UNION ALL SELECT * FROM s.old;
        INSERT INTO s.log SELECT * FROM s.orders; INSERT INTO s.log SELECT id, amt AS v FROM s.old`,
  });
  assert.deepEqual(into(graph, "b.t"), ["s.old.* -> b.t.* ?", "s.orders.* -> b.t.*"]);
  assert.deepEqual(into(graph, "s.log"), ["s.old.amt -> s.log.v", "s.old.id -> s.log.id ?", "s.orders.* -> s.log.*"]);
});

test("a bare column leaves the table that another repository knows to lack it", async () => {
  const graph = await joined({ b: "CREATE TABLE b.t AS SELECT name FROM s.orders, x.people", a: ORDERS });
  assert.deepEqual(into(graph, "b.t"), ["x.people.name -> b.t.name"]);
  assert.deepEqual(lineage(graph).untraced, []);
});

for (const [how, sql] of Object.entries({
  "by name": "CREATE TABLE b.t AS SELECT amt FROM s.orders",
  "in a filter": "CREATE TABLE b.t AS SELECT id FROM s.orders WHERE amt > 0",
  "as a bare column": "CREATE TABLE b.t AS SELECT amt FROM s.orders, x.people",
  "through *": "CREATE TABLE b.every AS SELECT * FROM s.orders; CREATE TABLE b.t AS SELECT amt FROM b.every",
})) {
  test(`removing a column that another repository reads ${how} is breaking`, async () => {
    const { changes } = impact(await joined({ a: ORDERS, b: sql }), await joined({ a: WITHOUT_AMT, b: sql }));
    const { severity, readers } = changes.find(({ name }) => name === "s.orders.amt");
    assert.deepEqual([severity, readers.map(({ repository }) => repository)], ["breaking", ["b"]]);
  });
}

test("removing a column that only passes along * breaks nothing, and removing its table does", async () => {
  const b = "CREATE TABLE b.t AS SELECT * FROM s.orders";
  const base = await joined({ a: ORDERS, b });
  assert.equal(impact(base, await joined({ a: WITHOUT_AMT, b })).breaking, false);
  assert.equal(impact(base, await joined({ a: "CREATE TABLE s.other (x INT)", b })).breaking, true);
  assert.deepEqual(impact(base, await joined({ a: ORDERS.toLowerCase(), b })).changes, []);
});

test("the DAG rolls up to repositories, and finds a cycle that spans them", async () => {
  const b = "CREATE TABLE b.t AS SELECT id FROM s.orders";
  const { edges, stages, external } = dag(await joined({ b, a: ORDERS }), { level: "repository" });
  assert.deepEqual(edges, [{ source: "a", target: "b", tables: ["s.orders"] }]);
  assert.deepEqual([stages, external], [[["a"], ["b"]], ["raw.o"]]);
  const loop = await joined({ a: "CREATE TABLE s.orders AS SELECT id FROM b.t", b });
  assert.deepEqual(
    loop.diagnostics.map(({ code }) => code),
    ["HW-DAG-001"],
  );
});
