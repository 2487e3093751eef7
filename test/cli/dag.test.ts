import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { parse, parseAllDocuments } from "yaml";
import { headwater, writeFiles } from "./running-server.ts";

const scratch = mkdtempSync(join(tmpdir(), "headwater-dag-"));
after(() => rmSync(scratch, { recursive: true }));
const run = (...words) => headwater(words, { HEADWATER_CACHE_DIR: join(scratch, "cache") });

function example(extra = {}) {
  const dir = mkdtempSync(join(scratch, "project-"));
  cpSync("examples/lakehouse", dir, { recursive: true });
  return writeFiles(dir, extra);
}

const reader = (pipeline, table, from) =>
  `pipeline: ${pipeline}\nflowgroup: ${table}\nactions:\n- name: build\n  type: write\n  source: ${from}\n  write_target: {type: materialized_view, catalog: "\${catalog}", schema: silver, table: ${table}}\n`;

describe("dag", () => {
  it("writes LHP's files with -o, from a folder inside the project", async () => {
    const dir = example();
    const { status, stdout } = await run(
      "dag",
      join(dir, "pipelines/2_silver"),
      "-o",
      join(dir, "out"),
      "--max-workers",
      "2",
      "--no-cache",
    );
    assert.equal(status, 0);
    assert.equal(stdout.trim().split("\n").length, 5);
    assert.deepEqual(readdirSync(join(dir, "out")).sort(), [
      "bike_share_orchestration.job.yml",
      "flowgroup_dependencies.dot",
      "pipeline_dependencies.dot",
      "pipeline_dependencies.json",
      "pipeline_dependencies.txt",
    ]);
    assert.equal(
      JSON.parse(readFileSync(join(dir, "out/pipeline_dependencies.json"), "utf8")).metadata.total_stages,
      3,
    );
  });

  it("takes -j, -jc and -b", async () => {
    const dir = example({ "config/jobs.yaml": "timeout_seconds: 60" });
    assert.equal(
      (await run("dag", dir, "--format", "job", "-j", "nightly", "-jc", "config/jobs.yaml", "-b")).status,
      0,
    );
    assert.equal(
      parse(readFileSync(join(dir, "resources/nightly.job.yml"), "utf8")).resources.jobs.nightly.timeout_seconds,
      60,
    );
  });

  it("filters a pipeline or a blueprint after matching", async () => {
    const dir = example({
      "blueprints/b.yaml": `name: b\nflowgroups:\n- ${reader("extra", "copy", "${catalog}.silver.rides").replaceAll("\n", "\n  ")}`,
      "pipelines/instance.yaml": "use_blueprint: b",
    });
    for (const [filter, kept] of [
      [["-p", "gold"], "gold"],
      [["--blueprint", "b"], "extra"],
    ]) {
      const { pipelines, external_sources } = JSON.parse((await run("dag", dir, ...filter, "--format", "json")).stdout);
      assert.deepEqual([Object.keys(pipelines), external_sources], [[kept], []]);
    }
  });

  it("exits 1 on a cycle, and still writes all but the job", async () => {
    const dir = example({ "pipelines/back.yaml": reader("back", "rides", "${catalog}.gold.district_revenue") });
    const { status, stderr } = await run("dag", dir, "-o", join(dir, "out"));
    assert.equal(status, 1);
    assert.match(stderr, /LHP-DEP-001: .*back\.rides\.build -> gold\.revenue\.build/);
    assert.equal(readdirSync(join(dir, "out")).length, 4);
  });

  it("exits 2 on an unknown format, blueprint or job configuration", async () => {
    for (const [flag, expected] of [
      ["--format", /unknown format/],
      ["--blueprint", /unknown blueprint/],
      ["-jc", /LHP-IO-001/],
    ]) {
      const { status, stderr } = await run("dag", "examples/lakehouse", flag, "nope");
      assert.equal(status, 2);
      assert.match(stderr, expected);
    }
  });

  it("orders the selected models of a SQL project", async () => {
    const dir = writeFiles(mkdtempSync(join(scratch, "sql-")), {
      "a.sql": "SELECT 1 AS x",
      "b.sql": "SELECT x FROM a",
      "c.sql": "SELECT x FROM b",
    });
    const { stdout } = await run("dag", dir, "--order", "--select", "+c", "--exclude", "b");
    assert.deepEqual(stdout.match(/\b[abc]\b/g), ["a", "c"]);
  });
});

describe("resolve", () => {
  it("prints flowgroups after every layer", async () => {
    const { stdout } = await run("resolve", "examples/lakehouse", "rides", "--env", "dev");
    const [bronze, silver] = parseAllDocuments(stdout).map((document) => document.toJS());
    assert.deepEqual(bronze.actions[1].write_target, {
      catalog: "bikes_dev",
      schema: "bronze",
      type: "streaming_table",
      table: "rides",
    });
    assert.deepEqual([bronze.operational_metadata, silver.pipeline], [["_landed_at"], "silver"]);
  });

  it("suggests a flowgroup", async () => {
    const { status, stderr } = await run("resolve", "examples/lakehouse", "revenu");
    assert.equal(status, 2);
    assert.match(stderr, /did you mean gold\.revenue/);
  });
});
