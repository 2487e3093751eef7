import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { hrefOf, placeOf } from "../../lib/portal/app/place.ts";
import { forgeLink } from "../../lib/portal/source/forge-link.ts";

test("a forge link takes the shape of its forge", () => {
  const link = (url) => forgeLink(url, "abc", "sql/a #1.sql", 7);
  assert.equal(link("https://github.com/o/r.git"), "https://github.com/o/r/blob/abc/sql/a%20%231.sql#L7");
  assert.equal(link("https://gitlab.com/o/g/r/"), "https://gitlab.com/o/g/r/-/blob/abc/sql/a%20%231.sql#L7");
  assert.equal(
    link("https://me:secret@bitbucket.org/o/r"),
    "https://bitbucket.org/o/r/src/abc/sql/a%20%231.sql#lines-7",
  );
});

test("only an http(s) URL gives a forge link", () => {
  for (const url of ["javascript:alert(1)", "data:text/html,x", "git@github.com:o/r.git", "ssh://github.com/o/r", ""]) {
    assert.equal(forgeLink(url, "abc", "a.sql", 1), undefined, url);
  }
});

test("any name survives the trip through a URL", () => {
  const name = fc.string({ unit: "grapheme", minLength: 1 });
  const property = fc.property(name, name, name, (repo, table, column) => {
    const place = placeOf(new URL(hrefOf({ repo, view: "table", table, column }), "http://127.0.0.1/").hash);
    assert.deepEqual([place.repo, place.view, place.table, place.column], [repo, "table", table, column]);
  });
  fc.assert(property, { seed: 8 });
});

test("a URL with one part names a view of the offline file, or else a repository", () => {
  assert.deepEqual([placeOf("#/tables").repo, placeOf("#/tables").view], [undefined, "tables"]);
  assert.deepEqual([placeOf("#/tables/dag").repo, placeOf("#/shop").repo], ["tables", "shop"]);
  assert.equal(placeOf("#/%E0%A4%A/dag").view, "dag");
});
