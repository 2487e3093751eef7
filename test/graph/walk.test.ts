import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze } from "../../lib/index.ts";
import { renderLineage } from "../../lib/render/lineage.ts";
import { columnEdges, tableEdges } from "../edges.ts";

const chain = await analyze({
  "b.sql": "SELECT x + 1 AS y, k FROM a",
  "c.sql": "SELECT y FROM b WHERE k > 0",
  "d.sql": "SELECT sum(y) AS total, count(*) AS n FROM c",
});

test("a walk stops at its depth, and says whether that cut something off", () => {
  const walk = (depth) => chain.lineage({ table: "d", column: "total", direction: "upstream", depth });
  assert.deepEqual([columnEdges(walk(2)), walk(2).truncated], [["b.y -> c.y", "c.y -> d.total"], true]);
  assert.deepEqual([walk(3).columns.map((edge) => edge.depth), walk(3).truncated], [[1, 2, 3], false]);
});

test("a table's walk brings the column edges of the table edges that it follows", () => {
  const document = chain.lineage({ table: "c", depth: 1 });
  assert.deepEqual(tableEdges(document), ["b -> c", "c -> d"]);
  assert.deepEqual(columnEdges(document), ["b.y -> c.y", "c.y -> d.total"]);
});

test("indirect edges are followed only on request", () => {
  assert.deepEqual(chain.lineage({ table: "b", column: "k", direction: "downstream" }).columns, []);
  const text = renderLineage(
    chain.lineage({ table: "b", column: "k", direction: "downstream", indirect: true }),
    "text",
  );
  assert.equal(text, "b.k\n  -> c.*  [filter]  (c)\n    -> d.total  [sum(y)]  (d)");
});

test("as text, a walk is a tree in each direction", () => {
  assert.equal(
    renderLineage(chain.lineage({ table: "C", column: "Y" }), "text"),
    "c.y\n  <- b.y  [copy]  (c)\n    <- a.x  [x + 1]  (b)\n  -> d.total  [sum(y)]  (d)",
  );
});

test("a name passes through stars over unknown columns, but not past EXCEPT", async () => {
  const project = await analyze({
    "b.sql": "SELECT * FROM a",
    "c.sql": "SELECT * EXCEPT (secret) FROM b",
    "d.sql": "SELECT x FROM c",
  });
  const expected = ["a.x -> b.x", "b.x -> c.x", "c.x -> d.x"];
  assert.deepEqual(columnEdges(project.lineage({ table: "d", column: "x" })), expected);
  assert.deepEqual(columnEdges(project.lineage({ table: "a", column: "x" })), expected);
  assert.deepEqual(columnEdges(project.lineage({ table: "a", column: "secret" })), ["a.secret -> b.secret"]);
});

test("a name that could have come along either of two stars is marked", async () => {
  const project = await analyze({ "c.sql": "SELECT * FROM a, b" });
  assert.deepEqual(columnEdges(project.lineage({ table: "c", column: "x" })), ["a.x -> c.x ?", "b.x -> c.x ?"]);
});

test("thirty diamonds in a row are walked once each, and a cycle ends", async () => {
  const files = { "t0.sql": "SELECT v FROM t30" };
  for (let level = 1; level <= 30; level++) {
    for (const side of ["l", "r"]) files[`${side}${level}.sql`] = `SELECT v FROM t${level - 1}`;
    files[`t${level}.sql`] = `SELECT l.v + r.v AS v FROM l${level} l, r${level} r`;
  }
  const document = (await analyze(files)).lineage({ table: "t30", column: "v", direction: "upstream" });
  assert.equal(document.columns.length, 121);
  assert.equal(
    renderLineage(document, "text")
      .split("\n")
      .filter((line) => line.includes("<-")).length,
    121,
  );
});

test("a table with a location is found by its path, and joined to those who read the path", async () => {
  const project = await analyze(
    { "a.sql": "CREATE TABLE t LOCATION 's3://b/T/' AS SELECT x FROM s", "r.sql": "SELECT * FROM delta.`s3://b/T`" },
    { dialect: "databricks" },
  );
  assert.deepEqual(columnEdges(project.lineage({ table: "r", column: "x" })), ["s.x -> t.x", "s3://b/T.x -> r.x"]);
  assert.deepEqual(tableEdges(project.lineage({ table: "s3://b/T/" })), ["s -> t", "s3://b/T -> r"]);
  assert.deepEqual(project.dag().stages, [["t"], ["r"]]);
});

test("pages add up to the whole", () => {
  const whole = chain.lineage();
  const pages = [chain.lineage({ limit: 4 })];
  while (pages.at(-1).next) pages.push(chain.lineage({ limit: 4, offset: pages.at(-1).next }));
  assert.equal(pages.length, 3);
  for (const key of ["tables", "columns", "indirect"])
    assert.deepEqual(
      pages.flatMap((page) => page[key]),
      whole[key],
    );
});

test("an unknown table, column or option gets the nearest names", async () => {
  assert.throws(() => chain.lineage({ table: "d", column: "totl" }), /unknown column "totl"; did you mean total/);
  assert.throws(() => chain.lineage({ tabel: "d" }), /unknown option "tabel"; did you mean table/);
  const project = await analyze({ "orders.sql": "SELECT 1 AS one" });
  assert.throws(() => project.lineage({ table: "ordres" }), /unknown table "ordres"; did you mean orders/);
  await assert.rejects(analyze({}, { dialect: "postgre" }), /unknown dialect "postgre"; did you mean postgres/);
});
