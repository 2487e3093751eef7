type Cell = string | number | boolean | null | undefined;

/** A spreadsheet runs a cell that starts like this, even after spaces or in full-width characters. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  // Some locales split on semicolons or tabs, which would start a new cell in the middle of this one.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One row as RFC 4180 has it. A string that a spreadsheet would run as a formula gets a leading apostrophe. */
export const csvLine = (row: readonly Cell[]): string => `${row.map(field).join(",")}\r\n`;
