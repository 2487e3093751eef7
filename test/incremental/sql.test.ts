import assert from "node:assert/strict";
import { it } from "node:test";
import { lineage } from "../../lib/graph/lineage.ts";
import { MAX_GROUP } from "../../lib/graph/link/find-groups.ts";
import { analyze } from "../../lib/index.ts";
import { incremental, itEqualsFresh } from "./edits.ts";
import { newPath, script } from "./random-sql.ts";

const somePath = ({ files }, random) => random.pick(Object.keys(files).filter((path) => path.endsWith(".sql")));

itEqualsFresh(
  "plain SQL",
  (random) => ({
    files: Object.fromEntries(Array.from({ length: 14 }, () => [newPath(random), script(random)])),
    options: { dialect: "databricks" },
  }),
  {
    add: ({ files }, random) => Object.assign(files, { [newPath(random)]: script(random) }),
    remove: (project, random) => delete project.files[somePath(project, random)],
    rename(project, random) {
      const [from, to] = [somePath(project, random), newPath(random)];
      const text = project.files[from];
      delete project.files[from];
      project.files[to] = text;
    },
    rewrite: (project, random) => Object.assign(project.files, { [somePath(project, random)]: script(random) }),
    column(project, random) {
      const path = somePath(project, random);
      project.files[path] = project.files[path].replace(/\b[abc]\b/, "d");
    },
    setting({ options }, random) {
      options.defaultSchema = random.pick([undefined, "main"]);
      options.defaultCatalog = random.pick([undefined, "lake"]);
      options.schema = random.pick([undefined, { t1: ["a", "z"] }]);
    },
    project({ files }) {
      if (files["other/headwater.yaml"]) delete files["other/headwater.yaml"];
      else files["other/headwater.yaml"] = "defaultSchema: side";
    },
  },
  { seeds: [1, 2, 3, 4], rounds: 14 },
);

itEqualsFresh(
  "a search path",
  () => ({
    files: { "read.sql": "set search_path = a, b; create table c.out as select * from t;" },
    options: { dialect: "postgres" },
  }),
  {
    define: ({ files }, random) =>
      Object.assign(files, { "t.sql": `create table ${random.pick(["a", "b", "d"])}.t (x int)` }),
    mention: ({ files }, random) => Object.assign(files, { "u.sql": `select y from ${random.pick(["b", "d"])}.t` }),
    remove: ({ files }, random) => delete files[random.pick(["t.sql", "u.sql"])],
  },
  { seeds: [1], rounds: 8 },
);

itEqualsFresh(
  "a package and its schema",
  () => ({
    files: {
      "pay.pkb":
        "create package body hr.pay as procedure run is begin for r in due loop insert into paid (x) values (r.a); end loop; end; end;",
      "load.sql": "alter session set current_schema = app; insert into t (x) select a from staff;",
    },
    options: { dialect: "oracle" },
  }),
  {
    specify: ({ files }, random) =>
      Object.assign(files, {
        "pay.pks": `create package hr.pay as cursor due is select a from ${random.pick(["s", "u"])}; end;`,
      }),
    define: ({ files }, random) =>
      Object.assign(files, {
        "tables.sql": `create table ${random.pick(["hr.paid", "hr.s", "app.staff"])} (a int, x int)`,
      }),
    synonym: ({ files }) => Object.assign(files, { "staff.sql": "create public synonym staff for hr.s" }),
    remove: ({ files }, random) => delete files[random.pick(["pay.pks", "tables.sql", "staff.sql"])],
  },
  { seeds: [1], rounds: 16 },
);

const CHAIN = {
  "a.sql": "select id, 1 as x from raw.t",
  "b.sql": "select * from a",
  "c.sql": "select id from b",
  "d.sql": "select * from c",
};

it("traces no other model after an edit that leaves a table's columns as they were", async () => {
  const update = incremental();
  await update(CHAIN);
  assert.deepEqual((await update({ ...CHAIN, "a.sql": `${CHAIN["a.sql"]} -- why` })).runs, { files: 1 });
  assert.deepEqual((await update({ ...CHAIN, "a.sql": "\nselect id, 2 as x from raw.t" })).runs, {
    files: 1,
    units: 1,
  });
});

it("follows a new column only as far as it goes", async () => {
  const update = incremental();
  await update(CHAIN);
  const { runs } = await update({ ...CHAIN, "a.sql": "select id, 1 as x, 2 as y from raw.t" });
  assert.deepEqual(runs, { files: 1, units: 3 });
});

it("redoes nothing for an environment that no unit asks about", async () => {
  const update = incremental();
  await update(CHAIN);
  assert.deepEqual((await update(CHAIN, { env: "prod" })).runs, { roots: 1 });
});

it("lets no removed column keep itself alive round a loop of stars", async () => {
  const files = (columns) => ({
    "a.sql": `select ${columns} from raw.t union all by name select * from b`,
    "b.sql": "select * from a",
  });
  const update = incremental();
  await update(files("id, gone"), { dialect: "duckdb" });
  const { graph } = await update(files("id"), { dialect: "duckdb" });
  assert.ok(!JSON.stringify(lineage(graph)).includes("gone"));
});

it("says so where a cycle is too large to trace as one", async () => {
  const size = MAX_GROUP + 1;
  const files = Array.from({ length: size }, (_, n) => [`m${n}.sql`, `select id from m${(n + 1) % size}`]);
  const { columns, untraced } = (await analyze(Object.fromEntries(files))).lineage();
  assert.equal(columns.length, size);
  assert.equal(untraced.filter(({ reason }) => reason.includes("cycle of more than")).length, size);
});

it("warns where two files create one table with different columns, and gives readers the later one's", async () => {
  const { nodes, diagnostics } = (
    await analyze({
      "1.sql": "create table t as select a from s",
      "2.sql": "create table t as select b from s",
      "reader.sql": "select * from t",
    })
  ).lineage();
  assert.deepEqual(nodes.find(({ name }) => name === "reader")?.columns, ["b"]);
  assert.deepEqual(
    diagnostics.map(({ code, file }) => `${code} ${file}`),
    ["HW-MODEL-003 1.sql"],
  );
});

/** So few names that calls meet their routines, form cycles and pass tables. */
function routine(random) {
  const n = () => random.below(4);
  const step = () =>
    random.pick([
      `select @v = max(a) from s${n()}`,
      `exec p${n()} @v output, 's${n()}'`,
      `exec p${n()} 1, @name`,
      `insert t${n()} (x) values (@v + dbo.f${n()}(1))`,
      `exec ('insert t${n()} (y) select b from ' + @name)`,
      `select c into #w from s${n()}`,
      `insert t${n()} (z) select c from #w`,
      `insert alias${n()} (x) select a from s${n()}`,
    ]);
  const steps = () => Array.from({ length: 1 + random.below(3) }, step).join("\n");
  return random.pick([
    `create procedure p${n()} @v int output, @name sysname as\n${steps()}`,
    `create procedure p${n()} @v int output, @name sysname as\n${steps()}`,
    `declare @v int, @name sysname\n${steps()}`,
    `create function dbo.f${n()} (@k int) returns int as begin return (select max(d) + dbo.f${n()}(@k) from s${n()}) end`,
    `create synonym alias${n()} for t${n()}`,
  ]);
}

itEqualsFresh(
  "routines",
  (random) => ({
    files: Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`r${n}.sql`, routine(random)])),
    options: { dialect: "tsql" },
  }),
  {
    rewrite: ({ files }, random) => Object.assign(files, { [`r${random.below(14)}.sql`]: routine(random) }),
    append: (project, random) => (project.files[somePath(project, random)] += `\ngo\n${routine(random)}`),
    remove: (project, random) => delete project.files[somePath(project, random)],
    shift(project, random) {
      const path = somePath(project, random);
      project.files[path] = `\n${project.files[path]}`;
    },
  },
  { seeds: [1, 2, 3], rounds: 10 },
);

it("redoes only its callers after an edit to a function", async () => {
  const files = (column) => ({
    "f.sql": `create function top_of() returns int return (select max(${column}) from s)`,
    "g.sql": "create function other() returns int return 1",
    "caller.sql": "select top_of() as x",
    "bystander.sql": "select other() as y from u",
  });
  const update = incremental();
  await update(files("a"), { dialect: "postgres" });
  const { runs, graph } = await update(files("b"), { dialect: "postgres" });
  assert.deepEqual(runs, { files: 1, "sql.linked-files": 1, units: 2 });
  assert.ok(lineage(graph).columns.some(({ source, target }) => source?.column === "b" && target?.column === "x"));
});

it("drops the gap of a missing include when the file is added, and brings it back when it goes", async () => {
  const script = { "load/all.sql": "\\ir parts/orders.sql\ncreate table done as select id from orders;" };
  const included = { "load/parts/orders.sql": "create table orders as select id from raw.orders;" };
  const update = incremental();
  const gapsOf = async (files) =>
    lineage((await update(files, { dialect: "postgres" })).graph).untraced.map(({ kind, file }) => `${kind} ${file}`);
  assert.deepEqual(await gapsOf(script), ["missing-code load/all.sql"]);
  assert.deepEqual(await gapsOf({ ...script, ...included }), []);
  assert.deepEqual(await gapsOf(script), ["missing-code load/all.sql"]);
});
