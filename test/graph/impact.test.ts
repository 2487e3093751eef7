import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { impact } from "../../lib/graph/impact/impact.ts";
import { renderImpact } from "../../lib/render/impact.ts";

const BASE = {
  "headwater.yaml": "owners: { report.sql: finance }",
  "ddl.sql": "CREATE TABLE raw (id int, amt int, ccy text)",
  "stage.sql": "WITH c AS (SELECT id, amt * 100 AS cents, ccy FROM raw r WHERE r.amt > 0) SELECT id, cents, ccy FROM c",
  "wide.sql": "SELECT * FROM stage",
  "report.sql": "WITH w AS (SELECT * FROM wide)\nSELECT sum(cents) AS total\nFROM w WHERE ccy = 'EUR'",
};

async function compare(edits, base = BASE) {
  const head = Object.fromEntries(Object.entries({ ...base, ...edits }).filter(([, text]) => text !== null));
  return impact(await analyzeFiles(base), await analyzeFiles(head));
}
const edited = (file, from, to) => ({ [file]: BASE[file].replaceAll(from, to) });
const headlines = ({ changes }) =>
  changes
    .filter(({ follows }) => !follows)
    .map(({ severity, subject, name, change }) => `${severity}: ${subject} ${name} ${change}`);

test("a reformat, a comment and renamed aliases are nothing", async () => {
  const result = await compare({
    "stage.sql":
      "-- tidy\nwith Base as (\n select ID, x.amt*100 as v, ccy\n from RAW as x where amt > 0)\nselect id, v AS cents, ccy from base",
  });
  assert.deepEqual(result, {
    breaking: false,
    changes: [],
    edges: [],
    incomplete: [],
    diagnostics: [],
    truncated: false,
  });
});

test("a removed column breaks its reader through a chain of stars", async () => {
  const result = await compare(edited("stage.sql", "id, cents, ccy", "id, ccy"));
  assert.deepEqual(headlines(result), ["breaking: column stage.cents removed"]);
  const [change] = result.changes;
  assert.deepEqual(change.readers, [{ task: "report", file: "report.sql", line: 2, owner: "finance" }]);
  assert.deepEqual(change.downstream.at(-1).path, ["stage.cents", "wide.cents", "report.total"]);
  assert.deepEqual(result.incomplete, []);
});

test("a column that is only filtered on is still read", async () => {
  const result = await compare(edited("stage.sql", "id, cents, ccy", "id, cents"));
  assert.deepEqual(headlines(result), ["breaking: column stage.ccy removed"]);
  assert.equal(result.changes[0].downstream.find(({ table }) => table === "report").indirect, true);
});

test("a column that nothing reads can go", async () => {
  assert.deepEqual(headlines(await compare(edited("stage.sql", "id, cents, ccy", "cents, ccy"))), [
    "removed: column stage.id removed",
  ]);
});

test("a rename breaks, unless its readers follow", async () => {
  const rename = edited("stage.sql", "id, cents, ccy", "id, cents AS pennies, ccy");
  const [change] = (await compare(rename)).changes;
  assert.deepEqual([change.severity, change.change, change.renamedTo], ["breaking", "renamed", "pennies"]);
  assert.equal((await compare({ ...rename, ...edited("report.sql", "cents", "pennies") })).breaking, false);
});

test("a column dropped from DDL breaks those who read it and those who write it", async () => {
  const base = { ...BASE, "load.sql": "INSERT INTO raw (id, ccy) SELECT a, b FROM feed" };
  const [change] = (await compare(edited("ddl.sql", ", ccy text", ""), base)).changes;
  assert.deepEqual([change.name, change.readers.map(({ task }) => task).sort()], ["raw.ccy", ["raw", "stage"]]);
});

test("a bare column does not slip away to a table whose columns are unknown", async () => {
  const base = { "a.sql": "SELECT id, x FROM s", "b.sql": "SELECT x FROM a JOIN ext ON ext.id = a.id" };
  assert.equal((await compare({ "a.sql": "SELECT id FROM s" }, base)).breaking, true);
  assert.equal(
    (await compare({ "a.sql": "SELECT id FROM s", "b.sql": base["b.sql"].replace("SELECT x", "SELECT ext.x") }, base))
      .breaking,
    false,
  );
});

test("a column dropped beside a star over unknown columns is gone", async () => {
  const base = { "a.sql": "SELECT *, x + 1 AS k FROM s", "b.sql": "SELECT k FROM a" };
  assert.deepEqual(headlines(await compare({ "a.sql": "SELECT * FROM s" }, base)), ["breaking: column a.k removed"]);
});

test("a column that leaves a CTE or a temporary table breaks the task that still names it", async () => {
  const result = await compare(edited("stage.sql", "AS cents, ccy FROM", "AS cents FROM"));
  assert.equal(headlines(result)[0], "breaking: column ccy in stage removed");
  assert.deepEqual(
    result.changes[0].downstream.map(({ table }) => table),
    ["wide", "report"],
  );
  assert.deepEqual(result.incomplete, []);
  for (const sql of [
    "WITH c AS (SELECT x, y AS k FROM ext) SELECT x FROM c WHERE k > 1",
    "SELECT k AS z FROM (SELECT x, y AS k FROM ext) s",
    "CREATE TEMP TABLE t AS SELECT x, y AS k FROM ext; CREATE TABLE a AS SELECT k + 1 AS z FROM t",
  ]) {
    const inner = await compare({ "a.sql": sql.replace(", y AS k", "") }, { "a.sql": sql });
    assert.equal(headlines(inner)[0], "breaking: column k in a removed", sql);
  }
});

test("a table that the project only reads is not blamed for what a CTE dropped", async () => {
  const sql = "WITH c AS (SELECT x, y FROM ext) SELECT y FROM c";
  assert.deepEqual(headlines(await compare({ "a.sql": sql.replace(", y", "") }, { "a.sql": sql })), [
    "breaking: column y in a removed",
    "changed: column a.y changed",
  ]);
});

test("a name that no source has is no break if it is new, was missing before, or is only left out of a new list", async () => {
  const unknown = edited("report.sql", "AS total", "AS total, nope");
  const result = await compare(unknown);
  assert.deepEqual([result.breaking, result.incomplete.length], [false, 1]);
  assert.equal((await compare(edited("stage.sql", "* 100", "* 10"), { ...BASE, ...unknown })).breaking, false);
  const listed = await compare({ "headwater.yaml": "schema: { ext: [x] }" }, { "a.sql": "SELECT x, y FROM ext" });
  assert.deepEqual([listed.breaking, listed.incomplete.length], [false, 1]);
});

test("a deleted model breaks those who still refer to it, whatever its table was called", async () => {
  for (const config of ["schema='s'", "schema='s', alias='other'", "materialized='ephemeral'"]) {
    const base = {
      "dbt_project.yml": "name: p",
      "models/a.sql": `{{ config(${config}) }} SELECT x FROM raw.t`,
      "models/b.sql": "SELECT x FROM {{ ref('a') }}",
    };
    const [change] = (await compare({ "models/a.sql": null }, base)).changes;
    assert.deepEqual([change.severity, change.subject, change.readers[0]?.task], ["breaking", "table", "b"], config);
    const moved = await compare({ "models/a.sql": null, "models/b.sql": "SELECT x FROM elsewhere.a" }, base);
    assert.equal(moved.breaking, false, config);
  }
});

test("a star over unknown columns loses a column only where the code shows it", async () => {
  const base = {
    "a.sql": "SELECT * FROM ext",
    "w.sql": "SELECT * FROM a",
    "b.sql": "SELECT y FROM (SELECT x, y FROM w) s",
  };
  const first = async (edits) => headlines(await compare(edits, base))[0];
  assert.equal(await first({ "a.sql": "SELECT * EXCEPT (y) FROM ext" }), "breaking: column w.y removed");
  assert.equal(await first({ "b.sql": "SELECT y FROM (SELECT x FROM w) s" }), "breaking: column y in b removed");
  const moved = await compare({ "a.sql": "SELECT * FROM other" }, { ...base, "a.sql": "SELECT x, y FROM ext" });
  assert.deepEqual([moved.breaking, moved.incomplete.length > 0], [false, true]);
});

test("a dropped column breaks a star that excepts it, and a filter that an alias cannot answer", async () => {
  const first = async (reader, dialect) => {
    const base = { "headwater.yaml": `dialect: ${dialect}`, "s.sql": "SELECT a, x FROM ext", "t.sql": reader };
    return headlines(await compare({ "s.sql": "SELECT a FROM ext" }, base))[0];
  };
  const filter = "SELECT a + 1 AS x FROM s WHERE x > 0";
  assert.equal(await first("SELECT * EXCEPT (x) FROM s", "generic"), "breaking: column s.x removed");
  assert.equal(await first(filter, "postgres"), "breaking: column s.x removed");
  assert.match(await first(filter, "snowflake"), /^changed/);
});

test("a removed or renamed table breaks its readers", async () => {
  assert.equal(headlines(await compare({ "wide.sql": null }))[0], "breaking: table wide removed");
  const [change] = (await compare({ "wide.sql": null, "broad.sql": BASE["wide.sql"] })).changes;
  assert.deepEqual([change.severity, change.renamedTo], ["breaking", "broad"]);
  assert.deepEqual(headlines(await compare({ "report.sql": null })), ["removed: table report removed"]);
});

test("an expression or a filter deep in a CTE is a change", async () => {
  const expression = await compare(edited("stage.sql", "* 100", "* 1000"));
  assert.deepEqual(headlines(expression), ["changed: column stage.cents changed"]);
  assert.deepEqual([expression.changes[0].before, expression.changes[0].after], ["amt * 100", "amt * 1000"]);
  const filter = await compare(edited("stage.sql", "> 0", ">= 0"));
  assert.deepEqual(headlines(filter), ["changed: rows stage changed"]);
  assert.deepEqual(
    filter.changes[0].downstream.map(({ table }) => table),
    ["wide", "report"],
  );
});

test("a new cycle is breaking", async () => {
  const result = await compare(edited("stage.sql", "FROM c", "FROM c, report"));
  assert.equal(headlines(result)[0], "breaking: cycle report -> stage -> wide -> report added");
});

test("an untraced task in the way makes the answer incomplete", async () => {
  const base = { ...BASE, "dynamic.sql": "EXECUTE IMMEDIATE 'SELECT ' || x" };
  assert.deepEqual((await compare({}, base)).incomplete, []);
  const result = await compare(edited("stage.sql", "* 100", "* 10"), base);
  assert.deepEqual(
    result.incomplete.map(({ task }) => task),
    ["dynamic"],
  );
  assert.match(renderImpact(result, "text"), /may be incomplete/);
});

test("names stay text in a pull-request comment", async () => {
  const name = '"a|`b` <img src=x> @team"';
  const base = {
    "headwater.yaml": "dialect: postgres",
    "a.sql": `SELECT id, 1 AS ${name} FROM s`,
    "b.sql": `SELECT ${name} FROM a`,
  };
  const comment = renderImpact(await compare({ "a.sql": "SELECT id FROM s" }, base), "markdown");
  assert.match(comment, /^<!-- headwater-impact -->\n## Lineage impact: 1 breaking/);
  assert.match(comment, /```mermaid\nflowchart LR/);
  assert.doesNotMatch(comment.replace(/`` .*? ``/g, ""), /<img/);
  assert.doesNotMatch(comment, /^\|.*a\|`b/m);
});
