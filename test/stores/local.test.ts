import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { promisify } from "node:util";
import { folderObjectStore, folderRecordStore } from "../../lib/stores/folder.ts";
import { memoryObjectStore, memoryRecordStore } from "../../lib/stores/memory.ts";
import { objectStoreContract, recordStoreContract } from "./contract.ts";

const root = mkdtempSync(join(tmpdir(), "headwater-stores-"));
after(() => rmSync(root, { recursive: true }));

objectStoreContract("memory", memoryObjectStore);
recordStoreContract("memory", memoryRecordStore);
objectStoreContract("a folder", () => folderObjectStore(join(root, "objects")));
recordStoreContract("a folder", () => folderRecordStore(join(root, "records")));

describe("a folder of objects", () => {
  it("keeps a key with .. inside itself", async () => {
    const store = folderObjectStore(join(root, "fenced/store"));
    await store.put("../outside", Uint8Array.of(1));
    assert.deepEqual(readdirSync(join(root, "fenced")), ["store"]);
    assert.deepEqual((await store.get("../outside"))?.bytes, Uint8Array.of(1));
  });

  it("loses no conditional write between processes", async () => {
    const folder = join(root, "shared");
    const count = `
      const { folderObjectStore } = await import(${JSON.stringify(import.meta.resolve("../../lib/stores/folder.ts"))});
      const store = folderObjectStore(${JSON.stringify(folder)});
      await store.put("ready/" + process.pid, new Uint8Array());
      for (let ready = 0; ready < 3; ) { ready = 0; for await (const _ of store.list("ready/")) ready++; }
      for (let done = 0; done < 50; ) {
        const old = await store.get("count");
        const next = Uint8Array.of((old?.bytes[0] ?? 0) + 1);
        if (await store.put("count", next, old ? { ifMatch: old.etag } : { ifAbsent: true })) done++;
      }`;
    const run = () => promisify(execFile)(process.execPath, ["--import", "tsx", "--input-type=module", "-e", count]);
    await Promise.all([run(), run(), run()]);
    assert.equal((await folderObjectStore(folder).get("count"))?.bytes[0], 150);
  });

  it("breaks the lock of a writer that died", async () => {
    const folder = join(root, "abandoned");
    mkdirSync(join(folder, ".scratch/lock"), { recursive: true });
    writeFileSync(join(folder, ".scratch/lock/dead"), "half");
    assert.equal(await folderObjectStore(folder).put("a", Uint8Array.of(1), { ifAbsent: true }), true);
  });
});
