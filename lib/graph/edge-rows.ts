import { at } from "../model/collections.ts";
import type { IndirectUse } from "../model/query.ts";

/** Every edge of a graph, as rows of integers with the fields of `Field`. */
export type EdgeRows = Int32Array;

/** Tables and tasks are indexes into the graph's lists, names, expressions and files into its strings. */
export const Field = {
  source: 0,
  sourceName: 1,
  target: 2,
  targetName: 3,
  bits: 4,
  expression: 5,
  task: 6,
  file: 7,
  line: 8,
  /** An `EdgeDetail`. */
  detail: 9,
} as const;
const WIDTH = 10;

/** The low three bits of a row. */
export const ROW_KINDS = ["table", "copy", "expression", "constant", "filter", "join", "group", "sort"] as const;
export type RowKind = (typeof ROW_KINDS)[number];

export const isIndirect = (kind: RowKind): kind is IndirectUse =>
  kind === "filter" || kind === "join" || kind === "group" || kind === "sort";

export const AMBIGUOUS = 8;
/** From `source.*` to `target.*`, each column keeping its name. */
export const NAMES_PASS = 16;
/** The target has several such edges, so a given name may have come along another. */
export const NAMES_UNSURE = 32;
/** Seen at run time, not read from code. */
export const OBSERVED = 64;
/** Its unit declares or creates the target. A table's edges are listed in that order, and then the rest. */
export const DECLARES_TARGET = 128;
export const CREATES_TARGET = 256;
/** An expression that keeps the fields below its ends, as a copy does. */
export const FIELDS_PASS = 512;
/** Every use of the source lies inside a mask, so its tags stop here. */
export const MASKED = 1024;

export const rowCount = (rows: EdgeRows): number => rows.length / WIDTH;
export const cell = (rows: EdgeRows, row: number, field: number): number => rows[row * WIDTH + field] as number;
export const setCell = (rows: EdgeRows, row: number, field: number, value: number): void => {
  rows[row * WIDTH + field] = value;
};
export const kindOf = (rows: EdgeRows, row: number): RowKind => at(ROW_KINDS, cell(rows, row, Field.bits) & 7);
export const hasBit = (rows: EdgeRows, row: number, bit: number): boolean => (cell(rows, row, Field.bits) & bit) !== 0;

const BLOCK_CELLS = 1024 * WIDTH;

/** What one record's numbers are in a graph. `turns` are bits for the rows into each of its tables. */
type Renumbering = Record<"tables" | "texts" | "tasks" | "turns", readonly number[]>;

/** Grows by blocks, since doubling one array would for a moment hold three times the edges. */
export class EdgeWriter {
  private readonly blocks: Int32Array[] = [];
  /** The cells that do not yet fill a block. */
  private readonly latest: number[] = [];
  private filled = 0;
  count = 0;

  /** A row may leave out its detail. */
  add(row: readonly number[]): void {
    for (let field = 0; field < WIDTH; field++) this.latest[this.filled++] = row[field] ?? -1;
    this.endRow();
  }

  addRenumbered(rows: EdgeRows, { tables, texts, tasks, turns }: Renumbering): void {
    const columns = [tables, texts, tables, texts, undefined, texts, tasks, texts, undefined, texts];
    for (let start = 0; start < rows.length; start += WIDTH) {
      for (let field = 0; field < WIDTH; field++) {
        const own = rows[start + field] as number;
        const numbers = columns[field];
        this.latest[this.filled + field] = numbers && own >= 0 ? (numbers[own] as number) : own;
      }
      const target = rows[start + Field.target] as number;
      if (target >= 0) (this.latest[this.filled + Field.bits] as number) |= turns[target] as number;
      this.filled += WIDTH;
      this.endRow();
    }
  }

  /** Whether a row that was added has the same ends, fields, bits and expression as this one. */
  isSameEdge(earlier: number, row: readonly number[]): boolean {
    const block = this.blocks[Math.floor((earlier * WIDTH) / BLOCK_CELLS)] ?? this.latest;
    const start = (earlier * WIDTH) % BLOCK_CELLS;
    for (let field = 0; field <= Field.expression; field++) if (block[start + field] !== row[field]) return false;
    return block[start + Field.detail] === row[Field.detail];
  }

  finish(): EdgeRows {
    const rows = new Int32Array(this.count * WIDTH);
    this.blocks.splice(0).forEach((block, index) => void rows.set(block, index * BLOCK_CELLS));
    this.latest.length = this.filled;
    rows.set(this.latest, rows.length - this.filled);
    return rows;
  }

  private endRow(): void {
    this.count++;
    if (this.filled < BLOCK_CELLS) return;
    this.blocks.push(new Int32Array(this.latest));
    this.filled = 0;
  }
}

type RowsByTable = (table: number) => Int32Array;

/** Groups row numbers by the table in one field. The rows with no table there are under NONE. */
export function indexRows(rows: EdgeRows, field: number, tableCount: number): RowsByTable {
  const count = rowCount(rows);
  const cells = new Int32Array(count + tableCount + 2);
  // After the rows comes where each table's start, with those of NONE first.
  const startOf = count + 1;
  for (let row = 0; row < count; row++) (cells[startOf + (rows[row * WIDTH + field] as number)] as number)++;
  for (let slot = startOf; slot < cells.length; slot++) (cells[slot] as number) += cells[slot - 1] as number;
  const mask = field === Field.target ? DECLARES_TARGET | CREATES_TARGET : 0;
  for (const turn of mask ? [0, CREATES_TARGET, DECLARES_TARGET] : [0]) {
    for (let row = count - 1; row >= 0; row--)
      if (((rows[row * WIDTH + Field.bits] as number) & mask) === turn)
        cells[--(cells[startOf + (rows[row * WIDTH + field] as number)] as number)] = row;
  }
  return (table) => cells.subarray(cells[startOf + table], cells[startOf + table + 1]);
}
