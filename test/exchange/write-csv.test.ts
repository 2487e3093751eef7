import assert from "node:assert/strict";
import { test } from "node:test";
import Papa from "papaparse";
import { csvLine } from "../../lib/exchange/write-csv.ts";

const cellsOf = (csv) => Papa.parse(csv, { delimiter: ",", skipEmptyLines: true }).data;

test("quotes, commas and line breaks survive a round trip", () => {
  const row = ['say "hi"', "a,b", "two\nlines", "a;b", "plain"];
  assert.deepEqual(cellsOf(csvLine(row)), [row]);
});

test("text that a spreadsheet would run is marked as text", () => {
  const formulas = ["=1+1", "+a", "-amount", "@SUM(A1)", "\t=1", "  =1", "＝1", "=1\n+2"];
  const marked = formulas.map((formula) => `'${formula}`);
  assert.deepEqual(cellsOf(csvLine(formulas)), [marked]);
});

test("numbers stay numbers, and nothing is an empty cell", () => {
  assert.equal(csvLine([-1, true, null, undefined]), "-1,true,,\r\n");
});
