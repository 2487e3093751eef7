import type { Gap } from "../../model/gap.ts";
import type { TaskPlace } from "../graph.ts";
import type { PatternReader } from "./column-pattern.ts";
import type { Masks } from "./masks.ts";
import type { Column, Relation } from "./relation.ts";
import type { DeclaredFields } from "./struct-types.ts";

/** What tracing one statement needs from the project around it. */
export interface TraceContext {
  lateralAliases: boolean;
  /** Whether origins keep their trails. */
  steps: boolean;
  masks: Masks;
  columnPattern: PatternReader;
  place(line: number): TaskPlace;
  /** A table by the name that the statement gives it. Its index is absent where it is traced through. */
  table(name: string, line: number, isTarget: boolean): { relation: Relation; index?: number; label?: string };
  tableName(table: number): string;
  /** The query names these, whether or not their values lead anywhere. */
  named(columns: readonly Column[]): void;
  declaredFields: DeclaredFields;
  /** The columns of a table that `*` leaves out. */
  hiddenColumns(table: number): readonly string[] | undefined;
  untraced(gap: Gap, line: number): void;
  /** A column that is named and not there, with the table that should have it if the name says which. */
  missing(column: string, table: number | undefined, line: number): Gap;
  /** A bare column that the tables of known columns lack, and so was taken to be in another. */
  assumed(column: string, line: number): void;
  /** Counts work, and throws once a statement has cost too much. */
  spend(columns: number): void;
}
