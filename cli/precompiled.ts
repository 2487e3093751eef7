/**
 * A short command spends a quarter of its time loading and compiling code. So the build also bundles the usual ones
 * as one script, and keeps V8's bytecode for it. Node 20 cannot do that for ES modules.
 */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

type Program = typeof import("./program.ts");

export const PRECOMPILED_COMMANDS = ["lineage", "dag", "gaps", "impact", "validate"];
export const SCRIPT_FILE = "precompiled/program.cjs";
/** Only the V8 that made it can use it. */
export const BYTECODE_FILE = `precompiled/v8-${process.versions.v8}.bin`;

/** `entry` is the URL of dist/cli.js. */
export function loadScript(entry: string, cachedData?: Buffer): { script: Script; program: Program } {
  const file = new URL(SCRIPT_FILE, entry);
  const source = `(function (module, require) {${readFileSync(file, "utf8")}\n})`;
  // The bytecode keeps this name, so it must not hold the builder's folder.
  const script = new Script(source, { filename: SCRIPT_FILE, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(file));
  return { script, program: module.exports as Program };
}

export function precompiledProgram(entry: string): Program | undefined {
  const bytecode = new URL(BYTECODE_FILE, entry);
  return existsSync(bytecode) ? loadScript(entry, readFileSync(bytecode)).program : undefined;
}
