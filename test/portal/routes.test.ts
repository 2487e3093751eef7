import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { SHOP } from "./shop.ts";
import { startServer } from "./test-server.ts";

const HOST = "https://portal.example.com";
let open: Awaited<ReturnType<typeof startServer>>;
let guarded: Awaited<ReturnType<typeof startServer>>;

before(async () => {
  open = await startServer();
  guarded = await startServer({ HEADWATER_TOKENS: `read:*:${"0".repeat(64)}`, HEADWATER_ALLOWED_ORIGINS: HOST });
  await open.push("shop", SHOP);
});
after(() => {
  open?.close();
  guarded?.close();
});

test("/embed.js needs no token, loads from any origin and stays under 150 KB gzipped", async () => {
  const response = await fetch(`${guarded.origin}/embed.js`);
  const script = await response.text();
  assert.equal(response.headers.get("access-control-allow-origin"), "*");
  assert.match(script, /headwater-lineage/);
  assert.ok(gzipSync(script).length < 150_000);
});

test("headwater/embed can be imported where there is no DOM", () => assert.doesNotReject(import("headwater/embed")));

test("pages allow only their own scripts, and only the allowed origins may frame them", async () => {
  for (const path of ["/", "/embed"]) {
    const response = await fetch(guarded.origin + path);
    const policy = response.headers.get("content-security-policy");
    assert.match(policy, /^default-src 'none'; script-src 'self'; connect-src 'self';/);
    assert.ok(policy.endsWith(`frame-ancestors 'self' ${HOST}`));
    const [, script] = /<script src="(.+?)"/.exec(await response.text());
    assert.equal((await fetch(new URL(script, response.url))).status, 200);
  }
});

test("the routes behind the pages need a token", async () => {
  for (const path of ["search?q=a", "table?name=a", "task?name=a", "overview"]) {
    assert.equal((await fetch(`${guarded.origin}/v1/repos/shop/${path}`)).status, 401, path);
  }
});

test("an unknown table or task is a 404 that suggests a known one", async () => {
  const get = async (path) => (await fetch(`${open.origin}/v1/repos/shop/${path}`)).json();
  const [{ name }] = (await get("table?name=sales.orders")).producers;
  assert.deepEqual((await get(`task?name=${name}`)).writes, [{ name: "sales.orders", transient: false }]);
  for (const [route, known] of Object.entries({ table: "sales.orders", task: name })) {
    const { status, detail } = await get(`${route}?name=${known}x`);
    assert.equal(status, 404);
    assert.ok(detail.includes(`did you mean ${known}`), detail);
  }
});
