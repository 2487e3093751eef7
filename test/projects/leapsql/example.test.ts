import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze } from "../../../lib/index.ts";
import { get, push } from "../../functions/client.ts";
import { testServer } from "../../functions/server.ts";
import { exampleFiles } from "../example-files.ts";
import { columnEdges, problems, tableEdges } from "../lineage-lines.ts";

test("the example is traced down to its seeds, through push and query", async () => {
  const { remote, deliver } = testServer();
  const files = exampleFiles("leapsql");
  const fares = async () => columnEdges(await get(remote, "lineage?table=marts.daily_fares&column=sum_fare"));
  await push(remote, files);
  await deliver();
  assert.deepEqual(await fares(), [
    "raw_trips.fare_cents > staging.stg_trips.fare [ROUND(fare_cents / 100.0, 2)]",
    "staging.stg_trips.fare > marts.daily_fares.sum_fare [SUM(t.fare)]",
  ]);
  const whole = await get(remote, "lineage");
  assert.equal(problems(whole), "");
  assert.deepEqual(
    whole.nodes.filter(({ external }) => external).map(({ name, owner }) => [name, owner]),
    [["salesforce.contacts", "sales-operations"]],
  );
  assert.deepEqual((await get(remote, "dag?select=%2Bdaily_fares")).stages, [["stg_trips"], ["daily_fares"]]);

  await push(remote, { ...files, "macros/money.star": "def from_cents(column):\n    return column\n" });
  await deliver();
  assert.equal((await fares())[0], "raw_trips.fare_cents > staging.stg_trips.fare");
});

test("projects of different kinds in one repository join up", async () => {
  const project = await analyze({
    ...exampleFiles("etl-craft", "etl/"),
    "report/leapsql.yml": "",
    "report/models/finance/best_days.sql": "SELECT * FROM mart.daily",
    "export.sql": "CREATE TABLE outbox.days AS SELECT total FROM finance.best_days",
  });
  assert.deepEqual(tableEdges(project.lineage({ table: "outbox.days", column: "total", depth: 3 })), [
    "finance.best_days > outbox.days",
    "mart.daily > finance.best_days",
    "sales.orders > mart.daily",
  ]);
});
