import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { BYTECODE_FILE, loadScript } from "../../cli/precompiled.ts";

const scratch = mkdtempSync(join(tmpdir(), "headwater-precompiled-"));
after(() => rmSync(scratch, { recursive: true }));

const COMMANDS = [
  ["lineage", "examples/shop", "--format", "json"],
  ["gaps", "examples/shop"],
  ["dag", "examples/lakehouse", "--format", "json"],
  ["validate", "examples/lakehouse"],
  ["impact", "examples/shop", "--base", "examples/lakehouse"],
  ["lineage", "examples/shop", "--table", "no_such_table"],
];

/** What the commands print in a copy of the built package, once `change` has had its file of bytecode. */
function outputs(change) {
  const home = mkdtempSync(join(scratch, "package-"));
  for (const name of ["dist", "package.json"])
    cpSync(name, join(home, name), { recursive: true, filter: (path) => path !== join("dist", "types") });
  symlinkSync(resolve("node_modules"), join(home, "node_modules"));
  change(join(home, "dist", BYTECODE_FILE));
  return COMMANDS.map((words) => {
    const env = { PATH: process.env.PATH, HEADWATER_CACHE_DIR: join(home, "cache") };
    const cli = join(home, "dist/cli.js");
    const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...words], { env, encoding: "utf8" });
    return { status, stdout, stderr: stderr.replace(/[\d.]+ m?s\b/g, "a time") };
  });
}

describe("precompiled commands", () => {
  it("have bytecode that this V8 takes", () => {
    const { script } = loadScript(pathToFileURL("dist/cli.js").href, readFileSync(join("dist", BYTECODE_FILE)));
    assert.equal(script.cachedDataRejected, false);
  });

  it("do not name the folder that they were built in", () => {
    assert.equal(readFileSync(join("dist", BYTECODE_FILE)).includes(resolve("dist")), false);
  });

  it("answer the same under a V8 that has no bytecode, or refuses it", () => {
    const precompiled = outputs(() => {});
    assert.deepEqual(
      precompiled.map(({ status }) => status),
      [0, 0, 0, 0, 0, 2],
    );
    assert.deepEqual(outputs(rmSync), precompiled);
    assert.deepEqual(
      outputs((file) => writeFileSync(file, "of another build")),
      precompiled,
    );
  });
});
