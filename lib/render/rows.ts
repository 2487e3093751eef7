import { csvLine } from "../exchange/write-csv.ts";

export const ROW_FORMATS = ["csv", "jsonl"] as const;
export type RowFormat = (typeof ROW_FORMATS)[number];
type Row = readonly (string | null)[];

export const rowObject = (header: readonly string[], row: Row): Record<string, string | null> =>
  Object.fromEntries(header.map((name, index) => [name, row[index] ?? null]));

/** A line at a time, since a large project's rows would not fit in one string. */
export function* rowLines(header: readonly string[], rows: Iterable<Row>, format: RowFormat): Generator<string> {
  if (format === "csv") yield csvLine(header);
  for (const row of rows) yield format === "csv" ? csvLine(row) : `${JSON.stringify(rowObject(header, row))}\n`;
}
