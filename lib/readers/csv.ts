import type { LocalDiagnostic } from "../model/diagnostic.ts";
import type { Reader } from "./reader.ts";

export interface CsvRow {
  /** Where the row starts. A cell may run over several lines. */
  line: number;
  cells: string[];
}

/** Every row that is not empty, with titles and header: `tableIn` (lib/csv/table.ts) tells them apart. */
export interface CsvRecord {
  rows: CsvRow[];
  diagnostics: LocalDiagnostic[];
}

export interface CsvHeader {
  /** Lower case, in order. Absent where the file has no header that can be trusted, and a diagnostic says why. */
  columns?: string[];
  diagnostics: LocalDiagnostic[];
}

export const csvReader: Reader<CsvRecord> = {
  name: "csv",
  read: async (text) => (await import("../csv/read-csv.ts")).readCsv(text),
};

/** For seeds, whose rows do not matter. */
export const csvHeaderReader: Reader<CsvHeader> = {
  name: "csv-header",
  read: async (text) => (await import("../csv/read-header.ts")).readHeader(text),
};
