import assert from "node:assert/strict";
import { test } from "node:test";
import { CASES, lineageOf, linesOf } from "./cases.ts";

const OPTIONAL = [/^table /, /^(filter|join|group|sort) /];

for (const { file, title, dialect, sql, expected } of CASES) {
  test(`${file}: ${title} (${dialect})`, async () => {
    const unchecked = OPTIONAL.filter((kind) => !expected.some((line) => kind.test(line)));
    const lines = linesOf(await lineageOf(sql, dialect));
    assert.deepEqual(
      lines.filter((line) => !unchecked.some((kind) => kind.test(line))),
      expected,
    );
  });
}
