import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

// Node 20 finds no TypeScript tests in a folder, so they are listed here. Suites that need a program from outside npm
// have their own suffix, and run when it is given: `tsx scripts/test.ts minio`.
const suffix = `.${process.argv[2] ?? "test"}.ts`;
const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(suffix))
  .map((file) => join("test", file))
  .sort();
if (files.length === 0) throw new Error(`no file under test/ ends in ${suffix}`);

const quiet = {
  AWS_EC2_METADATA_DISABLED: "true",
  WRANGLER_SEND_METRICS: "false",
  DENO_NO_UPDATE_CHECK: "1",
  MINIO_UPDATE: "off",
};
const { status } = spawnSync(process.execPath, ["--import", "tsx", "--test", "--test-reporter=spec", ...files], {
  stdio: "inherit",
  env: { ...process.env, ...quiet },
});
process.exitCode = status ?? 1;
