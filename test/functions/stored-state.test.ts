import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { folderObjectStore, folderRecordStore } from "../../lib/stores/folder.ts";
import { columnsAt, get, push } from "./client.ts";
import { shop } from "./projects.ts";
import { testServer } from "./server.ts";

// Every later release must pass this on the fixture as it is: add another beside it, and never write this one again.
it("opens a state folder written by release 0.1", async (t) => {
  const state = mkdtempSync(join(tmpdir(), "headwater-release-"));
  t.after(() => rmSync(state, { recursive: true }));
  cpSync("test/fixtures/state-0.1", state, { recursive: true });
  const { remote } = testServer({
    objects: folderObjectStore(join(state, "objects")),
    records: folderRecordStore(join(state, "records")),
  });

  assert.deepEqual(
    (await get(remote, "commits")).commits.map(({ commit }) => commit),
    ["bbbb2222", "aaaa1111"],
  );
  assert.deepEqual(await columnsAt(remote, "mart.orders"), ["id", "cents", "currency"]);
  assert.deepEqual(await columnsAt(remote, "mart.orders", "aaaa1111"), ["id", "cents"]);
  assert.equal((await push(remote, shop(), { sequence: 1500 })).status.late, true);
  await push(remote, shop("later"));
  assert.deepEqual(await columnsAt(remote, "mart.orders"), ["id", "cents", "later"]);
});
