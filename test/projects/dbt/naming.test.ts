import assert from "node:assert/strict";
import { it } from "node:test";
import { dbtProject } from "./project.ts";

const FROM_ORDERS = "select id from {{ source('raw', 'orders') }}";
const PROFILE = `shop:
  target: dev
  outputs:
    dev: {type: snowflake, database: DEV, schema: mine, password: hunter2}
    prod: {type: snowflake, database: PROD, schema: "{{ env_var('SCHEMA', 'main') }}"}`;

it("names a model by its alias and custom schema alone when there is no profile", async () => {
  const { tables } = await dbtProject({
    "models/a.sql": FROM_ORDERS,
    "models/b.sql": "{{ config(schema='marts', alias='Bee') }} select id from {{ ref('a') }}",
  });
  assert.deepEqual(tables, ["a > marts.bee", "raw.orders > a"]);
});

it("takes the schema from the profile's target", async () => {
  const files = {
    "dbt_project.yml": "name: shop\nprofile: shop",
    "profiles.yml": PROFILE,
    "models/a.sql": `{{ config(schema='marts') }} ${FROM_ORDERS}`,
  };
  assert.deepEqual((await dbtProject(files)).tables, ["raw.orders > mine_marts.a"]);
  assert.deepEqual((await dbtProject(files, { dbt: { target: "prod" } })).tables, ["raw.orders > main_marts.a"]);
  assert.match((await dbtProject(files, { dbt: { target: "prd" } })).diagnostics[0], /HW-DBT-008.*did you mean prod/);
});

it("runs the project's own naming macros", async () => {
  const { tables } = await dbtProject({
    "macros/names.sql": `{% macro generate_schema_name(custom, node) %} {{ node.fqn[1] }} {% endmacro %}
      {% macro generate_alias_name(custom, node) %}{{ node.name.split('__')[-1] }}{% endmacro %}`,
    "models/sales/sales__daily.sql": FROM_ORDERS,
  });
  assert.deepEqual(tables, ["raw.orders > sales.daily"]);
});

it("falls back on dbt's rule, with a warning, when a naming macro cannot be evaluated", async () => {
  const { tables, diagnostics } = await dbtProject({
    "macros/names.sql": "{% macro generate_schema_name(custom, node) %}{{ kit.schema_of(node) }}{% endmacro %}",
    "models/a.sql": `{{ config(schema='marts') }} ${FROM_ORDERS}`,
  });
  assert.deepEqual(tables, ["raw.orders > marts.a"]);
  assert.match(diagnostics.join(), /^HW-DBT-006 warning macros\/names.sql:1 .*kit.schema_of is not defined/);
});

it("never takes a ref for a CTE of the same name", async () => {
  const { columns } = await dbtProject({
    "models/a.sql": FROM_ORDERS,
    "models/b.sql": "with a as (select 1 as id) select id from {{ ref('a') }}",
  });
  assert.deepEqual(columns("b"), ["id < a.id"]);
});

it("follows a source's database, schema and identifier, and keeps a missing variable as a token", async () => {
  const { tables } = await dbtProject({
    "models/raw.yml": `sources:
      - {name: raw, database: "{{ env_var('LAKE') }}", schema: landing, tables: [{name: orders, identifier: order-v2}]}`,
    "models/a.sql": FROM_ORDERS,
  });
  assert.deepEqual(tables, ["${lake}.landing.order-v2 > a"]);
});

it("layers folder, properties and in-file configuration", async () => {
  const { tables, project } = await dbtProject({
    "dbt_project.yml": `name: shop
models:
  +tags: all
  shop:
    +schema: outer
    marts: {schema: inner}
    old: {+enabled: "{{ var('old', false) | as_bool }}"}`,
    "models/p.yml":
      "models: [{name: b, config: {schema: described, tags: [b]}}, {name: c, config: {schema: described}}]",
    "models/marts/a.sql": FROM_ORDERS,
    "models/marts/b.sql": FROM_ORDERS,
    "models/marts/c.sql": `{{ config(schema='own') }} ${FROM_ORDERS}`,
    "models/old/d.sql": FROM_ORDERS,
  });
  assert.deepEqual(tables, ["raw.orders > described.b", "raw.orders > inner.a", "raw.orders > own.c"]);
  assert.equal(project.dag({ select: "tag:all" }).nodes.length, 3);
  assert.equal(project.dag({ select: "tag:b" }).nodes.length, 1);
});

it("resolves versions", async () => {
  const { tables } = await dbtProject({
    "models/v.yml": "models: [{name: a, latest_version: 2, versions: [{v: 1}, {v: 2}, {v: 3, defined_in: next}]}]",
    "models/a_v1.sql": FROM_ORDERS,
    "models/a.sql": FROM_ORDERS,
    "models/next.sql": FROM_ORDERS,
    "models/b.sql": "select 1 as n from {{ ref('a') }}, {{ ref('a', v=1) }}",
  });
  assert.deepEqual(tables, ["a_v1 > b", "a_v2 > b", "raw.orders > a_v1", "raw.orders > a_v2", "raw.orders > a_v3"]);
});
