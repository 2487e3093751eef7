import assert from "node:assert/strict";
import { test } from "node:test";
import { get, push, request } from "../../functions/client.ts";
import { testServer } from "../../functions/server.ts";
import { exampleFiles } from "../example-files.ts";
import { problems } from "../lineage-lines.ts";

test("the example gives the walk that its page shows, through push and query", async () => {
  const { remote, deliver } = testServer();
  await push(remote, exampleFiles("etl-craft", "warehouse/"));
  await deliver();
  const walk = await request(remote, "lineage?table=analytics.sales.orders&column=amount_usd&format=text");
  assert.equal(
    (await walk.text()).trimEnd(),
    `sales.orders.amount_usd
  <- ref.rates.rate  [o.amount * r.rate]  (SALES.convert)
  <- staging.orders.amount  [o.amount * r.rate]  (SALES.convert)
    <- raw.orders.amt  [copy]  (INGEST.stage)
  -> mart.daily.total  [SUM(amount_usd)]  (MART.daily)`,
  );
  assert.equal(problems(await get(remote, "lineage")), "");
  assert.deepEqual((await get(remote, "dag")).stages, [["INGEST.stage"], ["SALES.convert"], ["MART.daily"]]);
  assert.deepEqual((await get(remote, "dag?level=pipeline")).stages, [["INGEST"], ["SALES"], ["MART"]]);
});
