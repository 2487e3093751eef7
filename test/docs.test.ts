import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => join(folder, file));
const codesIn = (files) =>
  [...new Set(files.flatMap((file) => readFileSync(file, "utf8").match(/\b(?:HW|LHP)-[A-Z]+-\d{3}\b/g) ?? []))].sort();

test("the diagnostics page lists exactly the codes in the source", () => {
  const sources = ["lib", "functions"].flatMap((folder) => filesIn(folder, /(?<!\.generated)\.tsx?$/));
  assert.deepEqual(codesIn(["docs/diagnostics.md"]), codesIn(sources));
});

test("every link between pages leads to a file and a heading", () => {
  const anchorsOf = (page) =>
    (readFileSync(page, "utf8").match(/^#+ .*/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of ["README.md", ...filesIn("docs", /\.md$/)]) {
    for (const [link, path, anchor] of readFileSync(page, "utf8").matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(target), `${page}: ${link}`);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${page}: ${link}`);
    }
  }
});
