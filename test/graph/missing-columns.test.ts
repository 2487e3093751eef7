import assert from "node:assert/strict";
import { it } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";

it("notes a column that a star excepts or renames and its table lacks", async () => {
  const graph = await analyzeFiles(
    { "m.sql": "select * exclude (x, y) rename (z as w) from a", "n.sql": "select * exclude (y) from unknown" },
    { dialect: "snowflake", schema: { a: ["k", "x"] } },
  );
  assert.deepEqual(
    graph.missingColumns.map(({ file, column }) => `${file} ${column}`),
    ["m.sql y", "m.sql z"],
  );
});
