import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";

/** The code that `wrangler deploy --dry-run` makes by wrangler.toml, from its entry or from another. */
export async function wranglerBundle(entry?: string) {
  const folder = mkdtempSync(join(tmpdir(), "headwater-wrangler-"));
  const env = {
    ...process.env,
    WRANGLER_SEND_METRICS: "false",
    // The banner comes with a check for updates.
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_LOG_PATH: folder,
    // Makes `npm run build` do nothing: it has run, and other tests are reading what it wrote.
    npm_config_script_shell: "true",
  };
  try {
    const args = ["deploy", ...(entry ? [entry] : []), "--dry-run", "--outdir", folder];
    await promisify(execFile)("node_modules/.bin/wrangler", args, { env });
    return readFileSync(join(folder, `${basename(entry ?? "worker.ts", ".ts")}.js`), "utf8");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const compatibilityDate = /compatibility_date = "(.*)"/.exec(readFileSync("wrangler.toml", "utf8"))[1];
