// docs/performance.md gives the flags and the method.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bigquery, cases, lakehouse } from "./peers.ts";
import { scale } from "./scale.ts";

const PATHS = ["cases", "sqlglot-peer", "python", "bigquery", "bigquery-files", "lhp-project", "lhp"];
const { values: flags } = parseArgs({
  options: {
    ...Object.fromEntries(PATHS.map((name) => [name, { type: "string" }])),
    sizes: { type: "string", default: "1000,10000,50000" },
    "server-size": { type: "string", default: "10000" },
  },
});

const scratch = mkdtempSync(join(tmpdir(), "headwater-bench-"));
process.env.HEADWATER_CACHE_DIR = join(scratch, "cache");
console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0].model}`);
try {
  if (flags.cases) await cases(flags);
  if (flags.bigquery) await bigquery(flags, scratch);
  if (flags["lhp-project"]) await lakehouse(flags, scratch);
  scale(flags.sizes.split(",").map(Number).filter(Boolean), scratch);
  if (Number(flags["server-size"])) {
    const server = [...process.execArgv, fileURLToPath(new URL("server.ts", import.meta.url)), flags["server-size"]];
    process.exitCode = spawnSync(process.execPath, server, { stdio: "inherit" }).status;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
