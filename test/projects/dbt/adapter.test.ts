import assert from "node:assert/strict";
import { it } from "node:test";
import { dbtProject } from "./project.ts";

const QUOTED = { "models/a.sql": `select\n  "card" as kind from {{ source('raw', 'orders') }}` };
const AS_STRING = ["kind < constant"];
const AS_COLUMN = ["kind < raw.orders.card"];

it("parses with the dialect of the options, not the profile's adapter", async () => {
  const files = {
    "dbt_project.yml": "name: shop\nprofile: shop",
    "profiles.yml": "shop: {outputs: {dev: {type: duckdb}}}",
    ...QUOTED,
  };
  assert.deepEqual((await dbtProject(files)).columns("a"), AS_COLUMN);
  assert.deepEqual((await dbtProject(files, { dialect: "bigquery" })).columns("a"), AS_STRING);
  assert.deepEqual((await dbtProject(files, { dialects: { "models/**": "bigquery" } })).columns("a"), AS_STRING);
});

it("dispatches to the adapter that target.type is taken to be", async () => {
  const { columns } = await dbtProject({
    "macros/pick.sql": `{% macro default__pick() %}other{% endmacro %}{% macro postgres__pick() %}postgres{% endmacro %}`,
    "models/a.sql": "select {{ adapter.dispatch('pick')() }} as x, {{ target.type }} as y from raw.orders",
  });
  assert.deepEqual(columns("a"), ["x < raw.orders.postgres", "y < raw.orders.postgres"]);
});

for (const [file, text] of Object.entries({
  "requirements.txt": "dbt-core\n# dbt-postgres\ndbt-bigquery==1.9.0",
  "pyproject.toml": '[project]\ndependencies = ["dbt-databricks>=1.8"]',
  "ci/sample.profiles.yml": "shop:\n  outputs:\n    dev:\n      type: bigquery",
})) {
  it(`takes the adapter that ${file} names`, async () => {
    const { columns, diagnostics } = await dbtProject({ ...QUOTED, [file]: text });
    assert.deepEqual([columns("a"), diagnostics], [AS_STRING, []]);
  });
}

it("takes the adapter that the models are written for, with a warning, unless the options give a dialect", async () => {
  const files = { ...QUOTED, "models/b.sql": "{{ config(partition_by={'field': 'day'}) }} select 1 as day" };
  const { columns, diagnostics } = await dbtProject(files);
  assert.deepEqual(columns("a"), AS_STRING);
  assert.match(diagnostics.join("\n"), /^HW-DBT-008 warning models\/b\.sql:1 the adapter is taken to be bigquery/);
  const told = await dbtProject(files, { dialect: "generic" });
  assert.deepEqual([told.columns("a"), told.diagnostics], [AS_COLUMN, []]);
});

it("warns once that double quotes are read as columns where the signs disagree", async () => {
  const { columns, diagnostics } = await dbtProject({
    ...QUOTED,
    "requirements.txt": "dbt-bigquery\ndbt-snowflake",
    "models/b.sql": `{{ config(transient=true) }} select "x" from raw.orders`,
    "models/c.sql": "select 1 as y from `acme.raw.orders`",
  });
  assert.deepEqual(columns("a"), AS_COLUMN);
  assert.match(diagnostics.join("\n"), /^HW-DBT-008 warning models\/a\.sql:2 "card" and its like [^\n]*$/);
});

it("says nothing of double quotes that can only be names, or are in strings and comments", async () => {
  const { diagnostics } = await dbtProject({
    "macros/list.sql": `{% macro list() %}{% set json %}["a", "b"]{% endset %}{% endmacro %}`,
    "models/a.sql": `select o."id" as "Id", '"x"' as b, {{ adapter.quote("c") }} -- "y"\nfrom "raw"."orders" o`,
  });
  assert.deepEqual(diagnostics, []);
});
