// Runs the usual commands on the examples, so that V8 has compiled their functions, and writes that bytecode.
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { BYTECODE_FILE, loadScript } from "../cli/precompiled.ts";

const entry = pathToFileURL("dist/cli.js").href;
const { script, program } = loadScript(entry);
const scratch = mkdtempSync(join(tmpdir(), "headwater-build-"));
process.env.HEADWATER_CACHE_DIR = scratch;
for (const example of readdirSync("examples")) {
  for (const [command = "", ...flags] of [
    ["dag", "--format", "json"],
    ["lineage", "--format", "json"],
    ["dag"],
    ["lineage"],
  ])
    await program.run([process.execPath, entry, command, join("examples", example), ...flags]);
}
rmSync(scratch, { recursive: true });
// V8 takes bytecode only under the flags that it was written with, and a command starts with the default ones.
setFlagsFromString("--turbo-inlining");
writeFileSync(new URL(BYTECODE_FILE, entry), script.createCachedData());
