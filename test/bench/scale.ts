import assert from "node:assert/strict";
import { join } from "node:path";
import { writeFiles } from "../cli/running-server.ts";
import { generatedProject, lastColumn } from "./generated-project.ts";
import { CLI, measured, shown } from "./measure.ts";

const HEAP_CAP = "--max-old-space-size=128";

/** Links generated projects and walks a column, with no cache and then with the records cached. Up to 10,000 models, the heap is capped too. */
export function scale(sizes, scratch) {
  for (const size of sizes) {
    const dir = join(scratch, `models-${size}`);
    writeFiles(dir, Object.fromEntries(generatedProject(size)));
    const { table, column } = lastColumn(size);
    const walk = (nodeFlags, flags) => {
      const command = [
        CLI,
        "lineage",
        dir,
        "--table",
        table,
        "--column",
        column,
        "--upstream",
        "--format",
        "json",
        "--strict",
      ];
      const result = measured([process.execPath, ...nodeFlags, ...command, ...flags], { output: "pipe" });
      assert.equal(
        Math.max(...JSON.parse(result.stdout).columns.map((edge) => edge.depth)),
        10,
        "the walk crosses every layer",
      );
      return shown(result);
    };
    const capped = size <= 10_000 ? `; under a 128 MB heap cap: ${walk([HEAP_CAP], ["--refresh"])}` : "";
    console.log(
      `${size} models, link and column walk: ${walk([], ["--refresh"])}; records cached: ${walk([], [])}; graph cached: ${walk([], [])}${capped}`,
    );
  }
}
