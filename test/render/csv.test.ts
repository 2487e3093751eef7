import assert from "node:assert/strict";
import { test } from "node:test";
import Papa from "papaparse";
import { toCsv } from "../../lib/render/csv.ts";

const cellsOf = (csv) => Papa.parse(csv, { delimiter: ",", skipEmptyLines: true }).data;

test("quotes, commas and line breaks survive a round trip", () => {
  const row = ['say "hi"', "a,b", "two\nlines", "a;b", "plain"];
  assert.deepEqual(cellsOf(toCsv(["a", "b", "c", "d", "e"], [row]))[1], row);
});

test("text that a spreadsheet would run is marked as text", () => {
  const formulas = ["=1+1", "+a", "-amount", "@SUM(A1)", "\t=1", "  =1", "＝1", "=1\n+2"];
  const [header, row] = cellsOf(toCsv(formulas, [formulas]));
  const marked = formulas.map((formula) => `'${formula}`);
  assert.deepEqual(header, marked);
  assert.deepEqual(row, marked);
});

test("numbers stay numbers, and nothing is an empty cell", () => {
  assert.equal(toCsv(["a", "b", "c", "d"], [[-1, true, null, undefined]]), "a,b,c,d\r\n-1,true,,\r\n");
});
