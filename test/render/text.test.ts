import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { impact } from "../../lib/graph/impact/impact.ts";
import { oneLine } from "../../lib/render/escape.ts";
import { renderImpact } from "../../lib/render/impact.ts";

test("one line keeps a long run of spaces, and does not stall on it", () => {
  assert.equal(oneLine("a \t\r\n \n b\tc  d"), "a b c  d");
  const wide = `a${" ".repeat(50_000)}b`;
  const before = process.cpuUsage();
  assert.equal(oneLine(wide), wide);
  assert.ok(process.cpuUsage(before).user < 500_000);
});

test("a comment escapes a pipe only in a table, since elsewhere the backslash would show", async () => {
  const project = (expression) =>
    analyzeFiles({
      "headwater.yaml": "dialect: postgres",
      "a.sql": `SELECT ${expression} AS name FROM s`,
      "b.sql": 'SELECT name AS "x|y" FROM a',
    });
  const comment = renderImpact(impact(await project("p || q"), await project("p || r")), "markdown");
  assert.match(comment, /^- before: `p \|\| q`$/m);
  assert.match(comment, /^\| `b\.x\\\|y` \| /m);
});
