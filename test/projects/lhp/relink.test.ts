import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { extractAll } from "../../../lib/analyze.ts";
import { link, linkTasks } from "../../../lib/link.ts";
import { planFiles } from "../../../lib/projects/plan.ts";
import { renderDag } from "../../../lib/render/dag.ts";
import { delta, flowgroup, load, maker, transform, view, write } from "./project.ts";

/** Links each state of a project with what it kept of the earlier ones, and checks it against a link from nothing. */
function editor() {
  let kept: string | undefined;
  return async (given) => {
    const files = new Map(
      Object.entries({ "lhp.yaml": "name: shop", ...given }).flatMap(([path, content]) =>
        content ? [[path, typeof content === "string" ? content : JSON.stringify(content)]] : [],
      ),
    );
    const read = (path) => files.get(path);
    const records = await extractAll(await planFiles([...files.keys()], async (path) => read(path), {}), read);
    const opened = new Set();
    const watched = [...records].map(([path, record]) => [
      path,
      new Proxy(record, {
        get(_, key) {
          if (key === "content") opened.add(path);
          return record[key];
        },
      }),
    ]);
    let isWhole = false;
    const keep = (_, value) => {
      [kept, isWhole] = [JSON.stringify(value), true];
    };
    const graph = await linkTasks(
      new Map(watched),
      {},
      { versionOf: read, recall: () => kept && JSON.parse(kept), keep },
    );
    assert.deepEqual(await outputs(graph), await outputs(await link(records, {})));
    return isWhole ? "all" : [...opened].filter((path) => path.startsWith("pipelines/")).sort();
  };
}

const outputs = (graph) =>
  Promise.all([
    ...["pipeline", "flowgroup", "action"].flatMap((level) =>
      ["json", "text"].map((format) => renderDag(graph, { level }, format)),
    ),
    graph.projects,
    graph.tasks.map(({ name, file, line, tags }) => [name, file, line, tags]),
  ]);

const reader = (id, name) => flowgroup(id, [view(`c.out.${id.replace(".", "_")}`, `SELECT * FROM ${name}`)]);

test("an edit opens only its own file, and those that use a name which it made or now makes", async () => {
  const edit = editor();
  const readers = { ...reader("b.old", "raw.old"), ...reader("b.new", "raw.new"), ...reader("b.other", "raw.other") };
  assert.equal(await edit({ ...readers, ...maker("a.x", "c.raw.old") }), "all");
  assert.deepEqual(await edit({ ...readers, ...maker("a.x", "c.raw.old") }), []);
  assert.deepEqual(await edit({ ...readers, ...maker("a.x", "c.raw.old", { job_name: "j" }) }), ["pipelines/a.x.yaml"]);
  assert.deepEqual(
    await edit({ ...readers, ...maker("a.x", "c.raw.new") }),
    ["a.x", "b.new", "b.old"].map((id) => `pipelines/${id}.yaml`),
  );
  assert.deepEqual(await edit(readers), ["pipelines/b.old.yaml"]);
});

test("an edit to a file that others use, or to many files, links all", async () => {
  const edit = editor();
  const user = flowgroup("a.x", [load({ type: "sql", sql_path: "q.sql" })]);
  await edit({ ...user, "q.sql": "SELECT * FROM s.a" });
  assert.equal(await edit({ ...user, "q.sql": "SELECT * FROM s.b" }), "all");
  const many = Array.from({ length: 11 }, (_, index) => maker(`a.m${index}`, `c.s.t${index}`));
  assert.equal(await edit(Object.assign({ ...user, "q.sql": "SELECT * FROM s.b" }, ...many)), "all");
});

test("the fault of a preset is still told when its first user stops using it", async () => {
  const edit = editor();
  const rest = { "presets/p.yaml": { name: "p", extends: "gone" }, ...maker("a.y", "c.s.y", { presets: ["p"] }) };
  await edit({ ...rest, ...maker("a.x", "c.s.x", { presets: ["p"] }) });
  assert.equal(await edit({ ...rest, ...maker("a.x", "c.s.x") }), "all");
});

const one = fc.constantFrom;
const made = fc.tuple(one("c", "d"), one("s", "r"), one(..."tuwxyz")).map((parts) => parts.join("."));
const used = fc.oneof(
  made,
  made.map((name) => name.slice(2)),
  made.map((name) => name.toUpperCase()),
  one("v", "w", "LIVE.v", "LIVE.t"),
);
const action = fc.oneof(
  made.map((name) => delta(name)),
  fc.tuple(made, used).map(([name, source]) => write(name, source)),
  fc.tuple(made, used, used).map(([name, a, b]) => view(name, `SELECT * FROM ${a}, ${b}`, { depends_on: [b] })),
  used.map((name) => transform("sql", { sql: `CREATE TEMP VIEW k AS SELECT 1 FROM ${name}; SELECT * FROM k` })),
  made.map((dlq_table) => transform("data_quality", { mode: "quarantine", quarantine: { dlq_table } })),
  made.map((table) => transform("python", { module_path: "f.py", function_name: "f", parameters: { table } })),
  one(load({ type: "cloudfiles", path: "/in" }), load({ type: "sql", sql_path: "q.sql" })),
  one(load({ type: "cloudfiles", path: "/in", schema: "pipelines/0.yaml" }), { type: "test", source: "w" }),
);
const flowgroupOf = (slot) =>
  fc.record({
    pipeline: one("p", "q", "p.f1"),
    flowgroup: fc.oneof({ arbitrary: one(`f${slot}`), weight: 12 }, one("f0", "a0", "f1.a0")),
    job_name: one(undefined, "j"),
    presets: fc.oneof({ arbitrary: one(undefined), weight: 8 }, one(["p"])),
    actions: fc
      .array(action, { minLength: 1, maxLength: 3 })
      .map((actions) => actions.map((fields, index) => ({ ...fields, name: `a${index}` }))),
  });
const contentOf = (slot) =>
  fc.oneof(
    { arbitrary: flowgroupOf(slot), weight: 10 },
    fc.tuple(flowgroupOf(slot), flowgroupOf(`${slot}b`)).map((flowgroups) => ({ flowgroups })),
    fc.record({ use_blueprint: one("b"), parameters: fc.record({ id: one(`i${slot}`, "i"), table: one("t", "u") }) }),
    one(undefined, undefined, "a: [", "flowgroup: only"),
  );
const SLOTS = [0, 1, 2, 3, 4, 5];
const SHARED = {
  "f.py": "def f(df, spark, parameters):\n  spark.table('s.u').write.saveAsTable(parameters['table'])",
  "q.sql": "SELECT * FROM s.t",
  "presets/p.yaml": { name: "p", extends: "gone" },
  "blueprints/b.yaml": {
    name: "b",
    parameters: [{ name: "id" }, { name: "table" }],
    flowgroups: [{ pipeline: "p", flowgroup: "%{id}", actions: [view("c.s.%{table}", "SELECT * FROM r.x")] }],
  },
};
const change = fc.oneof(
  ...SLOTS.map((slot) => ({ arbitrary: fc.record({ [`pipelines/${slot}.yaml`]: contentOf(slot) }), weight: 3 })),
  one({ "q.sql": "SELECT * FROM r.u" }, { "presets/p.yaml": { name: "p" } }, { "blueprints/b.yaml": undefined }),
);

test("after any edits, the DAG and its diagnostics are those of a link from nothing", async () => {
  let shortLinks = 0;
  const property = fc.asyncProperty(
    fc.tuple(...SLOTS.map(contentOf)),
    fc.array(change, { minLength: 3, maxLength: 5 }),
    async (contents, changes) => {
      const edit = editor();
      const files = {
        ...SHARED,
        ...Object.fromEntries(SLOTS.map((slot) => [`pipelines/${slot}.yaml`, contents[slot]])),
      };
      await edit(files);
      for (const edited of changes) if ((await edit(Object.assign(files, edited))) !== "all") shortLinks++;
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 50 });
  assert.ok(shortLinks > 60, `only ${shortLinks} edits were linked in part`);
});
