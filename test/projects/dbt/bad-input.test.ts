import assert from "node:assert/strict";
import { it } from "node:test";
import { dbtProject } from "./project.ts";

const FROM_ORDERS = "select id from {{ source('raw', 'orders') }}";

for (const [name, macro, expected] of [
  ["recurses", "{{ m() }}", /HW-DBT-005 error models\/bad.sql:2 .*recurses.*macros\/m.sql:1/],
  ["loops", "{% set l = [1] %}{% for x in l %}{% do l.append(x) %}{% endfor %}", /HW-DBT-005 error models\/bad.sql:2/],
  ["does not parse", "{% if %}", /HW-DBT-004 warning models\/bad.sql:2 .*expected an expression.*macros\/m.sql:1/],
  ["raises", "{{ exceptions.raise_compiler_error('no good') }}", /HW-DBT-004 warning .*no good/],
  ["matches without end", "{{ modules.re.match('(a+)+$', 'a' * 99 ~ 'b') }}", /could take too long/],
]) {
  it(`a macro that ${name} costs only the model that calls it, which keeps its edges`, async () => {
    const { tables, columns, diagnostics, document } = await dbtProject({
      "macros/m.sql": `{% macro m() %}${macro}{% endmacro %}\n{% macro fine() %}id{% endmacro %}`,
      "models/bad.sql": `\n{{ m() }} {{ config(schema='kept') }} ${FROM_ORDERS}`,
      "models/good.sql": "select {{ fine() }} from {{ ref('bad') }}",
    });
    assert.deepEqual(tables, ["kept.bad > good", "raw.orders > kept.bad"]);
    assert.deepEqual(columns("good"), ["id < kept.bad.id"]);
    assert.match(diagnostics.join("\n"), expected);
    assert.deepEqual(
      document.untraced.map(({ task }) => task),
      ["bad"],
    );
  });
}

it("keeps the edges of a template that does not parse, but not those in its comments", async () => {
  const { tables, diagnostics } = await dbtProject({
    "models/a.sql": `{# {{ source('raw', 'payments') }} #}\n{% if x %}\n${FROM_ORDERS}`,
  });
  assert.deepEqual(tables, ["raw.orders > a"]);
  assert.match(diagnostics[0], /HW-DBT-004 error models\/a.sql:2 .*no \{% endif %\}/);
});

it("keeps the edges of SQL that does not parse", async () => {
  const { tables, untraced } = await dbtProject({ "models/a.sql": "\nselect ) ( {{ source('raw', 'orders') }}" });
  assert.deepEqual(tables, ["raw.orders > a"]);
  assert.match(untraced[0], /^a:2 /);
});

it("names both files of two models with one name, unless one is disabled", async () => {
  const twice = (second) => dbtProject({ "models/x/a.sql": FROM_ORDERS, "models/y/a.sql": second });
  assert.match(
    (await twice(FROM_ORDERS)).diagnostics.join(),
    /^HW-MODEL-001 error .*models\/x\/a.sql and models\/y\/a.sql/,
  );
  assert.deepEqual((await twice(`{{ config(enabled=false) }} ${FROM_ORDERS}`)).diagnostics, []);
});

it("suggests a model for a ref that names none, and keeps the edge", async () => {
  const { tables, diagnostics } = await dbtProject({
    "models/orders.sql": FROM_ORDERS,
    "models/a.sql": "select id\nfrom {{ ref('ordres') }}",
  });
  assert.deepEqual(tables, ["ordres > a", "raw.orders > orders"]);
  assert.match(diagnostics[0], /HW-DBT-003 error models\/a.sql:2 .*did you mean orders/);
});

it("says what is wrong with a properties file, and reads the others", async () => {
  const { tables, diagnostics } = await dbtProject({
    "models/a.sql": FROM_ORDERS,
    "models/p.yml": "version: 2\nmodels:\n  name: a",
    "models/q.yml": "Sources: []\nmodels:\n  - description: nameless",
  });
  assert.deepEqual(tables, ["raw.orders > a"]);
  assert.match(
    diagnostics.join("\n"),
    /p.yml:2 "models" must be a list.*\n.*q.yml:1 .*write "sources"\n.*q.yml:3 .*needs a name/,
  );
});

it("warns of folder configuration under a name that is not the project's", async () => {
  const { diagnostics } = await dbtProject({ "dbt_project.yml": "name: shop\nmodels:\n  shopp: {+schema: marts}" });
  assert.match(diagnostics.join(), /^HW-DBT-002 warning dbt_project.yml:3 .*did you mean shop/);
});

it("reads a seed as a spreadsheet saves it", async () => {
  const { columns } = await dbtProject({
    "seeds/s.csv": "\uFEFFID;Name\r\n\r\n1;x\r\n",
    "models/a.sql": "select * from {{ ref('s') }}",
  });
  assert.deepEqual(columns("a"), ["id < s.id", "name < s.name"]);
});

it("is not upset by names that JavaScript objects have", async () => {
  const { tables, untraced } = await dbtProject({
    "dbt_project.yml": "name: shop\nmodels: {shop: {__proto__: {+schema: odd}}}",
    "models/__proto__/constructor.sql": "select {{ var('toString', 'id') }} from {{ source('raw', 'orders') }}",
  });
  assert.deepEqual([tables, untraced], [["raw.orders > odd.constructor"], []]);
});

it("keeps a schema that has a stray dot, with a warning", async () => {
  const { tables, diagnostics } = await dbtProject({
    "models/raw.yml": "sources:\n  - {name: raw, schema: lake., tables: [{name: orders}]}",
    "models/a.sql": "{{ config(schema='marts.') }} select id from {{ source('raw', 'orders') }}",
  });
  assert.deepEqual(tables, ["lake.orders > marts.a"]);
  assert.match(diagnostics.join("\n"), /the schema "lake\." has a stray dot/);
  assert.match(diagnostics.join("\n"), /the schema "marts\." has a stray dot/);
});

for (const [slip, files, expected] of [
  [
    "an underscore for a hyphen",
    { "dbt_project.yml": "name: shop\nmodel_paths: [sql]" },
    /yml:2 .*write "model-paths"/,
  ],
  ["a capital in a key", { "models/raw.yml": "sources:\n  - name: raw\n    Schema: lake" }, /yml:3 .*write "schema"/],
  ["unquoted Jinja", { "models/raw.yml": "sources:\n  - name: raw\n    schema: {{ var('s') }}" }, /yml:3 .*put quotes/],
  [
    "a source defined twice",
    { "models/again.yml": "sources:\n  - {name: raw, tables: [{name: orders}]}" },
    /again\.yml and models\/raw\.yml both define the source raw\.orders/,
  ],
]) {
  it(`names ${slip} as an error`, async () => {
    const { diagnostics } = await dbtProject(files);
    assert.match(diagnostics[0], /^HW-DBT-002 error/);
    assert.match(diagnostics[0], expected);
  });
}

it("reads an unquoted no as false and a quoted one as text, as dbt does", async () => {
  const { tables } = await dbtProject({
    "dbt_project.yml": "name: shop\nvars:\n  use_orders: no\n  country: 'no'",
    "models/a.sql": "select id from {{ var('country') }}.{{ 'orders' if var('use_orders') else 'payments' }}",
  });
  assert.deepEqual(tables, ["no.payments > a"]);
});
