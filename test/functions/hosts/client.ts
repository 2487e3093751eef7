import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";

export const TOKEN = "a-token-for-tests";
export const HEADWATER_TOKENS = `push:*:${createHash("sha256").update(TOKEN).digest("hex")}`;
export const headers = { authorization: `Bearer ${TOKEN}` };

export const PROJECT = "test/fixtures/hosts";
/** The project's files, one under a name that S3's events must encode. */
export const FILES = {
  "staging.sql": readFileSync(`${PROJECT}/staging.sql`, "utf8"),
  "daily totals+tax.sql": readFileSync(`${PROJECT}/daily.sql`, "utf8"),
};
export const LOOKUP = "lineage?table=mart.daily&column=total&direction=upstream";

/** Checks an answer to `LOOKUP` about `FILES`. */
export function assertTraced(lineage) {
  const sources = lineage.columns?.map(({ source }) => `${source.table}.${source.column}`);
  assert.deepEqual(sources?.sort(), ["raw.orders.amt", "staging.orders.amount"], JSON.stringify(lineage));
}

export async function assertAnswers(url, repo) {
  assertTraced(await (await fetch(new URL(`/v1/repos/${repo}/${LOOKUP}`, url), { headers })).json());
}

/** A program that gets no variables but those given, so that it finds no real account. */
export function startProgram(command, args, variables) {
  const env = { PATH: process.env.PATH, DENO_NO_UPDATE_CHECK: "1", MINIO_UPDATE: "off", ...variables };
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  const program = {
    output: "",
    exited: once(child, "close").then(([code]) => code),
    async stop() {
      child.kill("SIGKILL");
      await program.exited;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (program.output += text));
  return program;
}

/** Rejects if the program ends first. */
export async function untilServing(program, url) {
  let ended: Error | undefined;
  program.exited.then(
    (code) => (ended = new Error(`it ended with ${code}: ${program.output}`)),
    (error) => (ended = error),
  );
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (ended) throw ended;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}
