import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { impact } from "../../lib/graph/impact/impact.ts";
import { oneLine } from "../../lib/render/escape.ts";
import { renderImpact } from "../../lib/render/impact.ts";

test("one line keeps a long run of spaces", () => {
  assert.equal(oneLine("a \t\r\n \n b\tc  d"), "a b c  d");
  const wide = `a${" ".repeat(50_000)}b`;
  assert.equal(oneLine(wide), wide);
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

test("a comment leaves out a graph whose names would not fit", async () => {
  const comment = async (name) => {
    const project = (value) =>
      analyzeFiles({ "a.sql": `SELECT ${value} AS x FROM s`, "b.sql": `SELECT x AS ${name} FROM a` });
    return renderImpact(impact(await project("p"), await project("q")), "markdown");
  };
  assert.match(await comment("y"), /```mermaid/);
  const long = await comment("y".repeat(70_000));
  assert.match(long, /1 downstream/);
  assert.ok(long.length < 65_536);
});
