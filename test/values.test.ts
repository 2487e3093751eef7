// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are SQL placeholders
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { optionsFrom } from "../cli/project-flags.ts";
import { analyze } from "../lib/index.ts";
import { Layout } from "../lib/projects/layout.ts";
import { columnEdges, tableEdges } from "./edges.ts";

describe("the option values", () => {
  it("takes NAME=TEXT from each flag", () => {
    assert.deepEqual(optionsFrom({ value: ["db=live", "filter=a=1", "none="] }).values, {
      db: "live",
      filter: "a=1",
      none: "",
    });
    assert.throws(() => optionsFrom({ value: ["db"] }), /--value: expected NAME=TEXT/);
  });

  it("holds no secret once it is read", () => {
    const { values } = optionsFrom({ value: ["DB_PASSWORD=hunter", "URL=postgres://me:hunter@db/x", "KEY=id"] });
    assert.deepEqual(values, { DB_PASSWORD: "REDACTED", URL: "postgres://me:REDACTED@db/x", KEY: "id" });
  });

  it("is merged by name over nested files, under the flags", () => {
    const folder = (root, values) => ({ root, format: "sql", markers: [], borrowed: [], config: { values } });
    const folders = [folder("", { a: "top", b: "top", c: "top" }), folder("eu/", { b: "eu", c: "eu" })];
    const layout = new Layout(folders, { values: { c: "flag" } });
    assert.deepEqual(layout.at("eu/").options.values, { a: "top", b: "eu", c: "flag" });
    assert.deepEqual(layout.at("").options.values, { a: "top", b: "top", c: "flag" });
  });
});

describe("a placeholder in a table's name", () => {
  const traced = async (sql, options = {}) => (await analyze({ "s.sql": sql }, options)).lineage();

  for (const spelling of ["${DB}", "{db}", "$(db)", "${hivevar:db}", ":db", "&{db}"]) {
    it(`spelled ${spelling} takes its value, or is one gap`, async () => {
      const sql = `insert into mart.t (id) select a.id from ${spelling}.a join ${spelling}.b on a.id = b.id`;
      const filled = await traced(sql, { values: { Db: "Live" } });
      assert.deepEqual([columnEdges(filled), filled.untraced], [["live.a.id -> mart.t.id"], []]);
      const open = await traced(sql);
      assert.deepEqual(columnEdges(open), ["${db}.a.id -> mart.t.id"]);
      assert.deepEqual(
        open.untraced.map(({ kind }) => kind),
        ["run-time"],
      );
    });
  }

  it("is filled in USE, in IDENTIFIER(), in a path and in the task's name", async () => {
    const sql =
      "use catalog ${c}; create table s.${t} as select id from identifier(:c || '.raw.x'), parquet.`${Dir}/p`";
    const { tables, untraced } = await traced(sql.replace("id", "x.id").replace("x')", "x') x"), {
      dialect: "databricks",
      values: { c: "main", t: "out", dir: "/Mnt" },
    });
    assert.deepEqual(tableEdges({ tables }), ["/Mnt/p -> main.s.out", "main.raw.x -> main.s.out"]);
    assert.deepEqual([tables[0].task, untraced], ["s.out", []]);
  });

  it("is no gap in a string or a temporary table", async () => {
    const sql =
      "create temp table w_${run} as select id from a where d = '${day}'; create table b as select id from w_${run}";
    assert.deepEqual((await traced(sql)).untraced, []);
  });

  it("may be a Databricks parameter in braces", async () => {
    const sql = "create table g.t as select id from {{ source }}.t where region = {{region}}";
    const document = await traced(sql, { dialect: "databricks", values: { source: "s" } });
    assert.deepEqual([columnEdges(document), document.untraced, document.diagnostics], [["s.t.id -> g.t.id"], [], []]);
  });
});
