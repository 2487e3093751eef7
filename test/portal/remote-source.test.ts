import assert from "node:assert/strict";
import { test } from "node:test";
import { remoteSource } from "../../lib/portal/source/remote-source.ts";
import { onLoopback } from "../stand-ins/loopback.ts";

test("forge links share one request for the branches, and ask again if it failed", async (t) => {
  const head = { commit: "abc", branch: "main", time: "", files: 1, webUrl: "https://github.com/o/r" };
  let requests = 0;
  const { url, close } = await onLoopback(() =>
    ++requests === 1 ? new Response("", { status: 502 }) : Response.json({ defaultBranch: "main", branches: [head] }),
  );
  t.after(close);
  const source = remoteSource({ url }, "shop", undefined);
  await assert.rejects(source.fileUrl("a.sql", 1), { status: 502 });
  assert.equal(await source.fileUrl("a.sql", 1), "https://github.com/o/r/blob/abc/a.sql#L1");
  await source.fileUrl("b.sql", 1);
  assert.equal(requests, 2);
});
