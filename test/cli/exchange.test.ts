import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { sha256 } from "../../functions/bytes.ts";
import { get, push } from "../functions/client.ts";
import { testServer } from "../functions/server.ts";
import { onLoopback } from "../stand-ins/loopback.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const SQL = "CREATE TABLE s.t AS SELECT a.id, x FROM s.a a, s.b b";
const scratch = mkdtempSync(join(tmpdir(), "headwater-exchange-"));
after(() => rmSync(scratch, { recursive: true }));
mkdirSync(join(scratch, "shop"));
writeFileSync(join(scratch, "shop", "t.sql"), SQL);
writeFileSync(
  join(scratch, "ran.csv"),
  "entity_type,entity_id,source_table_full_name,target_table_full_name\nNOTEBOOK,9,s.t,lab.copy\n",
);

function headwater(line, variables = {}) {
  const env = {
    ...process.env,
    XDG_STATE_HOME: join(scratch, "state"),
    HEADWATER_CACHE_DIR: join(scratch, "cache"),
    ...variables,
  };
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...line.split(" ")], { cwd: scratch, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

test("export, import, drift and a walk, in one folder", async () => {
  const { stderr } = await headwater("export shop --format column-lineage -o out/columns.jsonl");
  assert.match(stderr, /left out 2 uncertain column edges/);
  assert.equal(JSON.parse(readFileSync(join(scratch, "out/columns.jsonl"), "utf8")).target_column_name, "id");
  assert.equal((await headwater("import out/columns.jsonl shop")).stdout, "Read 1 edge: 1 new, 1 kept in all.\n");
  assert.equal((await headwater("drift shop")).status, 0);

  await headwater("import ran.csv shop");
  const { status, stdout } = await headwater("drift shop");
  assert.equal(status, 1);
  assert.match(stdout, /s\.t -> lab\.copy {2}\(NOTEBOOK 9\)/);
  assert.match((await headwater("lineage shop --table s.a")).stdout, /-> lab\.copy {2}\(NOTEBOOK 9\) {2}\{observed\}/);
});

test("events and imports go to a server, with the key from the environment", async (t) => {
  const { remote } = testServer({ variables: { HEADWATER_TOKENS: `push:shop:${await sha256("key")}` } });
  const { url, close } = await onLoopback(remote.fetch);
  t.after(close);
  await push({ ...remote, token: "key" }, { "t.sql": SQL });

  const send = `export shop --format openlineage --url ${url}`;
  assert.match((await headwater(send, { OPENLINEAGE_API_KEY: "" })).stderr, /answered 401.*OPENLINEAGE_API_KEY/);
  assert.equal((await headwater(send, { OPENLINEAGE_API_KEY: "key" })).stdout, "Sent 1 event.\n");
  await headwater(`import ran.csv --server ${url} --repo shop`, { HEADWATER_TOKEN: "key" });
  const { notInCode, notObserved } = await get({ ...remote, token: "key" }, "drift");
  assert.deepEqual([notInCode.map(({ target }) => target), notObserved], [["lab.copy"], []]);
});
