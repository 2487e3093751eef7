import assert from "node:assert/strict";
import { test } from "node:test";
import { codes, delta, edges, findings, flowgroup, load, maker, project, transform, view, write } from "./project.ts";

const sink = (name, tableName) => ({
  name,
  type: "write",
  source: "v",
  write_target: { type: "sink", sink_type: "delta", options: { tableName } },
});
const PRODUCERS = {
  ...maker("east.trips", "east.raw.trips"),
  ...maker("west.trips", "west.raw.trips"),
  ...maker("west.docks", "west.raw.docks"),
  ...maker("west.token", "${c}.raw.fares"),
  ...flowgroup("west.out", [delta("west.raw.docks"), sink("short", "share.docks")]),
  ...flowgroup("report.views", [load({ type: "sql", sql: "SELECT 1 AS id" }, { target: "V_Own" })]),
};

for (const [reference, upstream, external] of [
  ["west.raw.trips", "west.trips"],
  ["`West`.RAW.`Trips`", "west.trips"],
  ["raw.docks", "west.docks"],
  ["any.share.docks", "west.out"],
  ["${c}.raw.fares", "west.token"],
  ["v_own", "report.views"],
  ["LIVE.v_own", "report.views"],
  ["STREAM west.raw.trips", "west.trips"],
  ["IDENTIFIER('west.raw.trips')", "west.trips"],
  ["table_changes('west.raw.trips', 1)", "west.trips"],
  ["north.raw.docks", undefined, "north.raw.docks"],
  ["`Met`.Office.Wind", undefined, "Met.Office.Wind"],
  ["docks", undefined, "docks"],
  ["v", undefined, "v"],
  ["{c}.raw.fares", undefined, "{c}.raw.fares"],
]) {
  test(`${reference} ${upstream ? `is made by ${upstream}` : "is external"}`, async () => {
    const result = await project({
      ...PRODUCERS,
      ...flowgroup("report.r", [view("c.s.r", `SELECT * FROM ${reference}`)]),
    });
    assert.deepEqual(
      edges(result).filter((edge) => edge.endsWith("report.r")),
      upstream ? [`${upstream} -> report.r`] : [],
    );
    assert.deepEqual(result.dag().external_sources, external ? [external] : []);
    assert.deepEqual(codes(result), []);
  });
}

test("a two-part name in two catalogs, or in one and none, stays external with a warning", async () => {
  const reader = flowgroup("report.r", [view("c.s.r", "SELECT * FROM raw.trips, share.docks")]);
  const result = await project({ ...PRODUCERS, ...maker("east.share", "east.share.docks"), ...reader });
  assert.deepEqual(result.dag().external_sources, ["raw.trips", "share.docks"]);
  assert.match(result.dag().diagnostics[0].message, /east\.raw\.trips or west\.raw\.trips/);
});

test("tests read their reference and lookup tables", async () => {
  const check = (name, rest) => ({ name, type: "test", source: "c.s.x", ...rest });
  const result = await project({
    ...PRODUCERS,
    ...flowgroup("q.t", [
      check("a", { test_type: "referential_integrity", reference: "west.raw.docks" }),
      check("b", { test_type: "all_lookups_found", lookup_table: "east.raw.trips" }),
    ]),
  });
  assert.deepEqual(result.dag().pipelines.q.depends_on, ["east", "west"]);
});

test("a JDBC table is never the project's, and its URL loses its password", async () => {
  const source = { type: "jdbc", url: "jdbc:postgresql://me:hunter2@db/shop?password=hunter2", table: "raw.docks" };
  const result = await project({ ...PRODUCERS, ...flowgroup("q.j", [load(source), write("c.s.j")]) });
  assert.deepEqual(result.dag().pipelines.q.depends_on, []);
  assert.deepEqual(result.dag().external_sources, ["raw.docks"]);
  assert.equal(result.lineage({ table: "c.s.j" }).tables[0].source, "jdbc:postgresql://db/shop/raw.docks");
});

test("a landing path is no external source, and {source} is the source view", async () => {
  const staged = transform("temp_table", { sql: "SELECT * FROM {source}" });
  const result = await project(
    flowgroup("p.f", [load({ type: "cloudfiles", path: "/in" }), staged, write("c.s.t", "w")]),
  );
  assert.deepEqual(result.dag().external_sources, []);
  assert.deepEqual(edges(result, "action"), ["p.f.load -> p.f.shape", "p.f.shape -> p.f.write"]);
});

test("depends_on adds to what is found, and replaces it when trusted", async () => {
  const reader = view("c.s.r", "SELECT * FROM east.raw.trips", { depends_on: ["west.raw.docks", "`Other`.S.T"] });
  const files = { ...PRODUCERS, ...flowgroup("q.r", [reader]) };
  const { q } = (await project(files)).dag().pipelines;
  assert.deepEqual([q.depends_on, q.external_sources], [["east", "west"], ["other.s.t"]]);
  const trusted = await project(files, { trustDependsOn: true });
  assert.deepEqual(trusted.dag().pipelines.q.depends_on, ["west"]);
  assert.match(trusted.lineage({ table: "c.s.r" }).untraced[0].reason, /depends_on is trusted/);
});

test("depends_on silences unread SQL, and only trust silences a missing file", async () => {
  const actions = (rest) => [view("c.s.a", "SELECT FROM (", rest), load({ type: "sql", sql_path: "gone.sql" }, rest)];
  assert.deepEqual(codes(await project(flowgroup("p.f", actions({ depends_on: [] })))), ["LHP-DEP-003", "LHP-IO-002"]);
  const declared = flowgroup("p.f", actions({ depends_on: ["c.s.x"] }));
  assert.deepEqual(codes(await project(declared)), ["LHP-IO-002"]);
  assert.deepEqual(codes(await project(declared, { trustDependsOn: true })), []);
});

test("a bad depends_on entry is an error and no source", async () => {
  const result = await project(
    flowgroup("p.f", [view("c.s.a", "SELECT 1", { depends_on: ["a.b.c.d", "a..b", 7, "ok"] })]),
  );
  assert.deepEqual(codes(result), Array(3).fill("LHP-VAL-063"));
  assert.deepEqual(result.dag().external_sources, ["ok"]);
});

test("a body is looked for beside its own flowgroup, then from the root", async () => {
  const reader = (pipeline) => ({ pipeline, flowgroup: "f", actions: [load({ type: "sql", sql_path: "./q.sql" })] });
  const result = await project({
    "pipelines/a/f.yaml": reader("a"),
    "pipelines/a/q.sql": "SELECT * FROM c.s.beside",
    "pipelines/b/f.yaml": reader("b"),
    "q.sql": "SELECT * FROM c.s.root",
  });
  assert.deepEqual(
    result.dag().nodes.map(({ external }) => external),
    [["c.s.beside"], ["c.s.root"]],
  );
});

const PYTHON =
  "def run(df, spark, params):\n    a = spark.table(params['lookup'])\n    b = spark.table(pick())\n    return spark.sql('SELECT * FROM ${c}.raw.fares')\n";

test("Python is read with its parameters, and an unknown table is one warning for all its actions", async () => {
  const python = (name, rest) =>
    transform("python", {
      name,
      module_path: "f.py",
      function_name: "run",
      parameters: { lookup: "raw.docks" },
      ...rest,
    });
  const actions = [delta("c.s.in"), python("z"), python("y"), python("quiet", { depends_on: ["c.s.in"] })];
  const result = await project({ ...PRODUCERS, "f.py": PYTHON, ...flowgroup("q.py", actions) });
  assert.deepEqual(
    edges(result).filter((edge) => edge.endsWith("q.py")),
    ["west.docks -> q.py", "west.token -> q.py"],
  );
  assert.deepEqual(findings(result), ["LHP-DEP-002 f.py:3"]);
  const [warning] = result.dag().warnings;
  assert.deepEqual([warning.action, warning.affected_count, warning.edit_yaml_path], ["y", 2, "pipelines/q.py.yaml"]);
});

test("a batch handler that merges into a table produces it", async () => {
  const batch_handler =
    'df.createOrReplaceTempView("b")\ndf.sparkSession.sql("MERGE INTO c.s.dim t USING b ON t.id = b.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *")\n';
  const merge = {
    name: "merge",
    type: "write",
    source: "v",
    write_target: { type: "sink", sink_type: "foreachbatch", batch_handler },
  };
  const result = await project({
    ...flowgroup("p.m", [delta("c.s.in"), merge]),
    ...flowgroup("q.r", [view("c.s.r", "SELECT * FROM c.s.dim")]),
  });
  assert.deepEqual(edges(result), ["p.m -> q.r"]);
  assert.deepEqual(result.dag().external_sources, ["c.s.in"]);
});

const reads = (id, name, from) => flowgroup(id, [view(name, `SELECT * FROM ${from}`)]);

test("a cycle is LHP-DEP-001 and leaves no stages", async () => {
  const dag = (await project({ ...reads("a.f", "c.s.a", "c.s.b"), ...reads("b.f", "c.s.b", "c.s.a") })).dag();
  assert.equal(dag.diagnostics[0].code, "LHP-DEP-001");
  assert.deepEqual(dag.execution_stages, []);
  assert.deepEqual(dag.circular_dependencies[0], ["action level: a.f.build -> b.f.build -> a.f.build"]);
});

test("an action that reads its own table is LHP-DEP-001 too", async () => {
  assert.deepEqual(codes(await project(reads("a.f", "c.s.a", "s.a"))), ["LHP-DEP-001"]);
});

test("a two-part name matches a dead-letter table and a table that Python writes", async () => {
  const check = transform("data_quality", { mode: "quarantine", quarantine: { dlq_table: "c.q.dlq" } });
  const batch_handler = 'df.write.saveAsTable("c.s.batches")';
  const handler = { name: "h", type: "write", source: "v", write_target: { type: "sink", batch_handler } };
  const result = await project({
    ...flowgroup("a.rejects", [view("c.s.rejects", "SELECT 1 FROM q.dlq")]),
    ...flowgroup("a.report", [view("c.s.report", "SELECT 1 FROM s.batches")]),
    ...flowgroup("b.check", [delta("c.s.in"), check]),
    ...flowgroup("c.handle", [delta("c.s.in"), handler]),
  });
  assert.deepEqual(edges(result), ["b.check -> a.rejects", "c.handle -> a.report"]);
  assert.deepEqual(result.dag().external, ["c.s.in"]);
});

test("a write that lacks its catalog or schema is reported", async () => {
  const actions = [delta("c.s.in"), write("c.s.out", "v", { catalog: undefined })];
  assert.deepEqual(codes(await project(flowgroup("p.f", actions))), ["HW-LHP-008"]);
});

test("a sql_path that does not end in .sql is not called missing", async () => {
  const actions = [load({ type: "sql", sql_path: "q.hql" })];
  const result = await project({ ...flowgroup("p.f", actions), "q.hql": "SELECT 1" });
  assert.match(result.dag().diagnostics[0].message, /does not end in \.sql/);
});
