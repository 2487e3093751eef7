import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { sha256 } from "../../functions/bytes.ts";
import { get, post, push, pushOf, request } from "./client.ts";
import { shop } from "./projects.ts";
import { testServer } from "./server.ts";

const PORTAL = "https://portal.example.com";
const variables = {
  HEADWATER_TOKENS: `push:*:${await sha256("hw_admin")}, read:shop:${await sha256("hw_reader")}
    push:shop+web:${await sha256("hw_pusher")}`,
  HEADWATER_SIGNING_KEY: "k".repeat(32),
  HEADWATER_ALLOWED_ORIGINS: PORTAL,
};
const status = async (remote, path: string, init = {}) => (await request(remote, path, init)).status;

async function guarded(now = Date.now) {
  const server = testServer({ variables, loopback: false, now });
  const as = (token?: string, repo = "shop") => ({ ...server.remote, token, repo });
  await push(as("hw_admin"), shop());
  await push(as("hw_admin", "payroll"), shop("salary"));
  return { ...server, as };
}

describe("a server with tokens", () => {
  it("asks for one everywhere but on its public routes", async () => {
    const { as } = await guarded();
    for (const token of [undefined, "hw_wrong", await sha256("hw_admin")])
      assert.equal(await status(as(token), "dag"), 401);
    const { paths } = await get(as(), "/openapi.json");
    for (const path of Object.keys(paths).filter((path) => /^\/v1\/(?!.*\/webhook$)/.test(path))) {
      for (const method of Object.keys(paths[path])) {
        assert.equal(await status(as(), path.replace(/\{\w+\}/g, "shop"), { method }), 401, `${method} ${path}`);
      }
    }
    assert.deepEqual(await get(as(), "/health"), { status: "ok" });
  });

  it("keeps each to its scope", async () => {
    const { as } = await guarded();
    assert.equal(await status(as("hw_reader"), "lineage"), 200);
    await assert.rejects(push(as("hw_reader"), shop()), /403/);
    await assert.rejects(push(as("hw_pusher", "payroll"), shop()), /403/);
    assert.equal(await status(as("hw_reader"), "branches?branch=main", { method: "DELETE" }), 403);
  });

  it("shows a repository that a token may not read as one that does not exist", async () => {
    const { as } = await guarded();
    const answer = async (token: string, repo: string) =>
      (await (await request(as(token, repo), "lineage")).text()).replace(repo, "NAME");
    await get(as("hw_admin", "payroll"), "lineage");
    assert.equal(await answer("hw_reader", "payroll"), await answer("hw_admin", "absent"));
    assert.deepEqual(
      (await get(as("hw_pusher"), "/v1/repos")).repos.map(({ name }) => name),
      ["shop"],
    );
  });

  it("gives nobody another repository's file for its hash", async () => {
    const { as } = await guarded();
    const { files } = await pushOf(shop("salary"));
    const listed = files.map(({ path, reader, sha256 }) => ({ path, reader, sha256 }));
    const answer = await post(as("hw_pusher", "web"), "pushes", { branch: "main", files: listed });
    assert.deepEqual((await answer.json()).missing, [0, 1, 2]);
  });

  it("swaps one for a token that reads one repository until it expires", async () => {
    let ahead = 0;
    const { as, objects } = await guarded(() => Date.now() + ahead);
    const { token } = await (await post(as("hw_admin"), "tokens?seconds=60", {})).json();
    assert.equal(await status(as(token), "lineage"), 200);
    assert.equal(await status(as(token, "payroll"), "lineage"), 404);
    assert.equal(await status(as(token), "tokens", { method: "POST" }), 403);
    assert.equal(await status(as("hw_reader", "payroll"), "tokens", { method: "POST" }), 404);
    await assert.rejects(push(as(token), shop()), /403/);

    for (const change of [
      { HEADWATER_SIGNING_KEY: "x".repeat(32) },
      { HEADWATER_TOKENS: `read:*:${"0".repeat(64)}` },
    ]) {
      const changed = testServer({ objects, variables: { ...variables, ...change } });
      assert.equal(await status({ ...changed.remote, token }, "lineage"), 401);
    }
    ahead = 61_000;
    assert.match((await (await request(as(token), "lineage")).json()).detail, /expired/);
  });

  it("lets only listed origins read its answers, refusals included", async () => {
    const { as } = await guarded();
    const allowed = async (origin: string, method = "GET") =>
      (await request(as(), "lineage", { method, headers: { origin } })).headers.get("access-control-allow-origin");
    assert.equal(await allowed(PORTAL), PORTAL);
    assert.equal(await allowed(PORTAL, "OPTIONS"), PORTAL);
    assert.equal(await allowed("https://other.example.com"), null);
  });

  it("logs one line for each request and event, with no secret", async () => {
    const { as, log, events, deliver } = await guarded();
    log.length = 0;
    await request(as("hw_reader"), "lineage?token=hw_reader");
    const expected = 1 + events.length;
    await deliver();
    assert.equal(log.length, expected);
    assert.doesNotMatch(JSON.stringify(log), /hw_/);
  });

  it("tells the log of a failure, and not the caller", async () => {
    const { as, log, hooks } = await guarded();
    hooks.before = () => assert.fail("disk on fire");
    assert.doesNotMatch(await (await request(as("hw_reader"), "dag")).text(), /fire/);
    assert.deepEqual([log.at(-1)?.status, log.at(-1)?.error], [500, "disk on fire"]);
  });
});

describe("a server without tokens", () => {
  it("refuses to serve unless it is on loopback", async () => {
    assert.equal(await status(testServer({ loopback: false }).remote, "/v1/repos"), 403);
  });

  it("refuses a foreign Host or Origin", async () => {
    const { remote } = testServer({ variables: { HEADWATER_ALLOWED_ORIGINS: PORTAL } });
    const from = (headers: object) => status(remote, "/v1/repos", { headers });
    for (const host of ["example.com", "localhost.example.com", "127.0.0.1.example.com"])
      assert.equal(await from({ host }), 403);
    for (const origin of ["https://example.com", "null", "http://localhost:9"])
      assert.equal(await from({ origin }), 403);
    for (const headers of [{ host: "[::1]:80" }, { origin: "http://localhost" }, { origin: PORTAL }]) {
      assert.equal(await from(headers), 200);
    }
  });
});

describe("settings", () => {
  it("name the variable at fault, and do not repeat a token", () => {
    const start = (settings: object) => () => testServer({ variables: settings });
    assert.throws(
      start({ HEADWATER_TOKENS: "hw_pasted" }),
      ({ message }) => /HEADWATER_TOKENS/.test(message) && !/hw_/.test(message),
    );
    assert.throws(start({ HEADWATER_ALLOWED_ORIGINS: `${PORTAL}/` }), /HEADWATER_ALLOWED_ORIGINS/);
    assert.throws(start({ HEADWATER_KEEP_COMMITS: "many" }), /HEADWATER_KEEP_COMMITS/);
  });
});
