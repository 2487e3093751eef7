import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** The built command, with none of this machine's CI, git or Headwater settings. */
export function start(args: string[], env: Record<string, string>, nodeFlags: string[] = []) {
  const child = spawn(process.execPath, [...nodeFlags, CLI, ...args], { env: { PATH: process.env.PATH, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk) => (output[stream] = (output[stream] + chunk).slice(-100_000)));
  }
  return { child, output };
}

export async function headwater(args: string[], env: Record<string, string> = {}) {
  const { child, output } = start(args, env);
  const [status] = await once(child, "close");
  return { status, ...output };
}

async function kill(child: ChildProcess) {
  if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL")) await once(child, "close");
}

/** Starts `headwater serve` on a free loopback port. */
export async function serve(args: string[], env: Record<string, string> = {}, nodeFlags: string[] = []) {
  const { child, output } = start(["serve", "--port", "0", ...args], env, nodeFlags);
  await new Promise((resolve, reject) => {
    child.stdout.on("data", () => /Try:.*\n/.test(output.stdout) && resolve(undefined));
    child.on("close", () => reject(new Error(`serve ended: ${output.stderr}`)));
  });
  const server = /Portal: (\S+)\//.exec(output.stdout)?.[1] ?? "";
  return { server, output, child, kill: () => kill(child) };
}

export function writeFiles(dir: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}
