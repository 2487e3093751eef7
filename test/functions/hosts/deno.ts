import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { startProgram } from "./client.ts";

/** The `serve` task of deno.json, on loopback. */
export function startDeno(port, variables) {
  // The program itself and not npm's launcher, which would leave it running when stopped.
  const deno = join(dirname(createRequire(import.meta.url).resolve("deno/package.json")), "deno");
  const [, serve, ...rest] = JSON.parse(readFileSync("deno.json", "utf8")).tasks.serve.split(" ");
  return startProgram(deno, [serve, "--host", "127.0.0.1", "--port", String(port), ...rest], variables);
}
