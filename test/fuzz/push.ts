// Sends mangled pushes and lookups to the routes, in process. Usage: tsx test/fuzz/push.ts [SECONDS] [SEED]
// It fails on a 5xx, on a refusal that is no problem document or that stored something, and on an accepted push
// whose events fail or whose status never settles.
import assert from "node:assert/strict";
import { gzip, utf8 } from "../../functions/bytes.ts";
import { uploadOf } from "../../functions/ingest/protocol.ts";
import { get, pushOf, request } from "../functions/client.ts";
import { shop } from "../functions/projects.ts";
import { testServer } from "../functions/server.ts";
import { throwCaught } from "./caught.ts";
import { below, chance, fuzz, pick } from "./run.ts";

const WORDS = [
  ...[
    "",
    " ",
    ".",
    "..",
    "/",
    "../a",
    "a/b",
    "a\\b",
    "%",
    "%2e%2e",
    "%00",
    "\0",
    "\n",
    "\ud800",
    "é😀",
    "*",
    "**",
    "+",
    "(",
    "{a,b}",
  ],
  ...[
    "__proto__",
    "constructor",
    "toString",
    "main",
    "mart.orders",
    "cents",
    "true",
    "0",
    "-1",
    "1e99",
    "x".repeat(5000),
  ],
  ...[
    "sql",
    "yaml",
    "text",
    "csv",
    "sql.mysql",
    "lhp-x",
    "base64",
    "hive",
    "json",
    "text",
    "dot",
    "job",
    "mermaid",
    "pipeline",
  ],
  ...[
    "headwater.yaml",
    "lhp.yaml",
    "dbt_project.yml",
    ".gitignore",
    "a.py",
    "9999-12-31",
    "2025-02-30T25:00",
    "https://a.example",
  ],
];
const VALUES = [null, true, 0, -1, 1.5, 2 ** 53, 1e308, [], {}, [[]], [null]];
const FIELDS = [
  "commit",
  "time",
  "folder",
  "webUrl",
  "defaultBranch",
  "blob",
  "encoding",
  "dialect",
  "dialects",
  "include",
  "exclude",
  "modelPaths",
  "schema",
  "owners",
  "env",
  "defaultCatalog",
  "__proto__",
];
const PARAMETERS = [
  "table",
  "column",
  "depth",
  "limit",
  "offset",
  "ref",
  "format",
  "env",
  "select",
  "level",
  "branch",
  "sequence",
];
const PATHS = ["lineage", "dag", "commits", "branches", "pushes", "pushes/x", "sources"];

function mangled(value: unknown): unknown {
  if (typeof value !== "object" || value === null || chance(0.05)) {
    if (typeof value === "string" && chance(0.4))
      return value.slice(0, below(value.length)) + pick(WORDS) + value.slice(below(value.length));
    return chance(0.7) ? pick(WORDS) : pick(VALUES);
  }
  const entries = Object.entries(value);
  const at = below(entries.length);
  if (entries.length === 0 || chance(0.15)) entries.push([pick(FIELDS), mangled(pick(entries)?.[1] ?? pick([{}, ""]))]);
  else if (chance(0.1)) entries.splice(at, 1);
  else entries[at] = [entries[at][0], mangled(entries[at][1])];
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

async function mangledPush() {
  const content = Object.entries(shop(`c${below(5)}`)).map(([path, text]) => [
    path,
    chance(0.1) ? String(mangled(text)) : text,
  ]);
  const { files, ...details } = await pushOf(Object.fromEntries(content), { sequence: below(1000), options: {} });
  let body: unknown = {
    ...details,
    files: files.map(({ path, reader, sha256 }) => ({ path, reader, sha256 })),
    sources: files.map((file) => uploadOf(file, file.read())),
  };
  for (let times = below(4); times > 0; times--) body = mangled(body);
  const compressed = chance(0.2);
  const bytes = compressed ? await gzip(utf8(JSON.stringify(body))) : utf8(JSON.stringify(body));
  if (chance(0.1)) bytes[below(bytes.length)] = below(256);
  return {
    method: "POST",
    body: Buffer.from(chance(0.05) ? bytes.slice(0, below(bytes.length)) : bytes).toString("latin1"),
    headers: compressed ? { "content-encoding": "gzip" } : {},
  };
}

async function mangledRequest() {
  if (chance(0.5)) return { path: "pushes", ...(await mangledPush()) };
  const query = new URLSearchParams(Array.from({ length: below(3) }, () => [pick(PARAMETERS), pick(WORDS)]));
  return {
    path: `/v1/repos/${chance(0.9) ? "shop" : pick(WORDS)}/${pick(PATHS)}?${query}`,
    method: chance(0.9) ? "GET" : pick(["POST", "DELETE", "PUT"]),
  };
}

async function checkAccepted(id) {
  assert.deepEqual(await server.deliver(), { failed: [] });
  const push = await get(server.remote, `pushes/${id}`);
  assert.match(push.state, /^(ready|failed)$/);
  const lookup = await request(server.remote, "lineage");
  assert.ok(lookup.status < 500, `the next lookup answered ${lookup.status}`);
  if (lookup.status === 200) throwCaught(await lookup.json());
}

const statuses: Record<number, number> = {};
let server = testServer();
let round = 0;
await fuzz(mangledRequest, async ({ path, body, ...init }) => {
  if (++round % 500 === 0) server = testServer();
  server.calls.length = 0;
  const response = await request(server.remote, path, { ...init, body: body && Buffer.from(body, "latin1") });
  statuses[response.status] = (statuses[response.status] ?? 0) + 1;
  if (response.status >= 500) throw new Error(`answered ${response.status}: ${JSON.stringify(server.log.slice(-2))}`);
  if (response.status >= 400) assert.equal(response.headers.get("content-type"), "application/problem+json");
  if (response.status >= 400 && path === "pushes")
    assert.deepEqual(
      server.calls.filter((call) => call.startsWith("put")),
      [],
    );
  if (response.status === 201) await checkAccepted((await response.json()).id);
});
console.log(`Answers by status: ${JSON.stringify(statuses)}`);
