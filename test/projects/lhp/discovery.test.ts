import assert from "node:assert/strict";
import { test } from "node:test";
import { matcher } from "../../../lib/projects/lhp/patterns.ts";
import { codes, findings, flowgroup, maker, project, tableEdges, view } from "./project.ts";

const names = (result) => result.dag({ level: "flowgroup" }).nodes.map(({ name }) => name);
const actions = "actions: [{name: t, type: test, source: c.s.t}]";

test("flowgroups come by folder, then in file order, in all three forms", async () => {
  const result = await project({
    "pipelines/a.b.yml": `pipeline: p\nflowgroup: single\n${actions}`,
    "pipelines/a/two.yaml": `pipeline: p\nflowgroup: z\n${actions}\n---\n---\npipeline: p\nflowgroup: y\n${actions}`,
    "pipelines/b.yaml": `pipeline: p\nflowgroups:\n- {flowgroup: one, ${actions}}\n- {pipeline: q, flowgroup: two, ${actions}}`,
    "pipelines/old.yaml.bak": "not: [read",
    "other/stray.yaml": "not: [read",
  });
  assert.deepEqual(names(result), ["p.z", "p.y", "p.single", "p.one", "q.two"]);
  assert.deepEqual(codes(result), []);
});

for (const [pattern, path, expected] of [
  ["a.yaml", "deep/a.yaml", true],
  ["*.yaml", "deep/a.yaml", true],
  ["a/*.yaml", "a/b/c.yaml", true],
  ["a/*.yaml", "b/a/c.yaml", false],
  ["a/**/*.yaml", "a/c.yaml", true],
  ["a/**/*.yaml", "a2/c.yaml", true],
  ["*/b/**", "a/b/c/d.yaml", true],
  ["**/c?.yaml", "a/b/c1.yaml", true],
  ["**/b/*.yaml", "a/b/c.yaml", false],
  ["0[12]_*", "02_x/a.yaml", true],
  ["(a+)+*", "aaa.yaml", false],
]) {
  test(`${pattern} ${expected ? "matches" : "does not match"} ${path}`, () => {
    assert.equal(matcher([pattern])(path), expected);
  });
}

test("include picks files, and a pattern that LHP can never match is pointed out", async () => {
  const lhp = { "lhp.yaml": "name: shop\ninclude: ['p.a*', '**/x/*.yaml']\n" };
  const result = await project({ ...lhp, ...maker("p.a", "c.s.a"), ...maker("p.b", "c.s.b") });
  assert.deepEqual(names(result), ["p.a"]);
  assert.deepEqual(findings(result), ["HW-LHP-001 lhp.yaml:2"]);
});

for (const [fault, text, expected] of [
  ["bad YAML", "pipeline: p\nflowgroup: [x\n", "HW-YAML-001"],
  ["an empty file", "# nothing\n", "LHP-CFG-005"],
  ["no pipeline", `flowgroup: x\n${actions}`, "LHP-GEN-902"],
  ["a list for a flowgroup", "- a\n", "LHP-GEN-902"],
  ["an unknown action type", "pipeline: p\nflowgroup: x\nactions: [{name: a, type: lod}]", "LHP-ACT-001"],
  ["a blueprint", "name: b\nparameters: []\nflowgroups: []\n", "LHP-CFG-040"],
  ["no actions", "pipeline: p\nflowgroup: x\n", "HW-LHP-004"],
]) {
  test(`${fault} is reported and costs no other file`, async () => {
    const result = await project({ "pipelines/bad.yaml": text, ...maker("p.good", "c.s.good") });
    assert.deepEqual(names(result), ["p.good"]);
    assert.deepEqual(codes(result), [expected]);
    assert.equal(result.dag().diagnostics[0].file, "pipelines/bad.yaml");
  });
}

test("a repeated flowgroup and mixed forms are errors that lose no action", async () => {
  const plain = `pipeline: p\nflowgroup: x\n${actions}\n---\n`;
  const result = await project({
    "pipelines/a.yaml": `${plain}${plain}pipeline: p\nflowgroups: [{flowgroup: y, ${actions}}]`,
  });
  assert.deepEqual(codes(result), ["LHP-VAL-013", "HW-LHP-003", "LHP-VAL-014"]);
  assert.equal(result.dag({ level: "action" }).nodes.length, 3);
});

const BLUEPRINT = {
  "blueprints/site.yaml": {
    name: "site",
    parameters: [
      { name: "site", required: true },
      { name: "layer", default: "raw" },
      { name: "year", default: 2024 },
    ],
    flowgroups: [
      {
        pipeline: "%{site}",
        flowgroup: "f",
        variables: { t: "t_%{year}" },
        actions: [view("c.%{layer}.%{site}", "SELECT * FROM c.s.%{t}")],
      },
    ],
  },
};

test("each instance yields its blueprint's flowgroups, after the plain ones", async () => {
  const result = await project({
    ...BLUEPRINT,
    "pipelines/a.yaml": { use_blueprint: "site", parameters: { site: "east" } },
    "pipelines/b.yaml": { blueprint: "site", site: "west", layer: "clean" },
    ...flowgroup("z.plain", [view("c.s.z", "SELECT * FROM c.raw.east")]),
  });
  assert.deepEqual(names(result), ["z.plain", "east.f", "west.f"]);
  assert.deepEqual(tableEdges(result), [
    "c.raw.east -> c.s.z",
    "c.s.t_2024 -> c.clean.west",
    "c.s.t_2024 -> c.raw.east",
  ]);
});

for (const [instance, expected] of [
  [{ use_blueprint: "sight" }, "LHP-VAL-041"],
  [{ use_blueprint: "site" }, "LHP-VAL-042"],
  [{ use_blueprint: "site", parameters: { site: "x", constructor: 1 } }, "LHP-VAL-043"],
  [{ use_blueprint: "site", parameters: { site: "${env}" } }, "LHP-VAL-044"],
  [{ use_blueprint: "site", parameters: { site: "east" } }, "LHP-VAL-045"],
  [{ use_blueprint: "site", site: "x" }, "LHP-VAL-061"],
]) {
  test(`an instance with ${expected} costs no other instance`, async () => {
    const good = { use_blueprint: "site", parameters: { site: "east" } };
    const result = await project({ ...BLUEPRINT, "pipelines/a.yaml": good, "pipelines/b.yaml": instance });
    assert.deepEqual(names(result), ["east.f"]);
    assert.deepEqual(codes(result), [expected]);
  });
}
