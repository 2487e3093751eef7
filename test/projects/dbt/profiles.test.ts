import assert from "node:assert/strict";
import { it } from "node:test";
import { extract } from "../../../lib/projects/extract.ts";
import { planFiles } from "../../../lib/projects/plan.ts";
import { dbtProject } from "./project.ts";

const profile = (line) => `shop:\n  outputs:\n    dev:\n      type: duckdb\n      ${line}\n`;

it("keeps no secret in any record, even of a broken profile or one among the models", async () => {
  const lines = ["password: hunter2", "password: *hunter2", "password: |hunter2", "database: md:a?token=hunter2"];
  for (const text of lines.map(profile)) {
    const files = {
      "dbt_project.yml": "name: shop\nprofile: shop\nmodel-paths: [.]",
      "profiles.yml": text,
      "ci/profiles.yml": text,
      "profiles.example.yml": text,
    };
    const planned = await planFiles(Object.keys(files), async (path) => files[path], {});
    assert.ok(planned.has("profiles.yml"));
    const records = await Promise.all([...planned].map(([path, reader]) => extract(reader, files[path])));
    assert.doesNotMatch(JSON.stringify(records), /hunter2/);
  }
});

it("gives a template no secret of the target", async () => {
  const { document } = await dbtProject({
    "dbt_project.yml": "name: shop\nprofile: shop",
    "profiles.yml": profile("password: hunter2"),
    "models/a.sql": "select '{{ target.password }}' as word",
  });
  assert.equal(document.columns[0].expression, "'target_password'");
});

it("reads a profiles.yml among the models as their properties", async () => {
  const { tables, diagnostics } = await dbtProject({
    "models/profiles.yml": "sources:\n  - {name: crm, schema: people, tables: [{name: profiles}]}",
    "models/a.sql": "select id from {{ source('crm', 'profiles') }}",
  });
  assert.deepEqual([tables, diagnostics], [["people.profiles > a"], []]);
});

it("warns when the file lacks the project's profile", async () => {
  const { diagnostics } = await dbtProject({
    "dbt_project.yml": "name: shop\nprofile: shopp",
    "profiles.yml": profile("schema: main"),
  });
  assert.match(diagnostics.join("\n"), /^HW-DBT-008 warning profiles\.yml:1 .*did you mean shop/);
});
