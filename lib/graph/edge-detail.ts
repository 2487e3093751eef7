import type { EdgeStep } from "../model/documents.ts";
import type { FieldPath } from "../model/fields.ts";
import type { Edges } from "./edge-index.ts";
import { cell, Field } from "./edge-rows.ts";
import { NONE } from "./graph.ts";

/** What few edges have, and so is kept as one of the graph's strings. */
export interface EdgeDetail {
  sourceField?: FieldPath;
  targetField?: FieldPath;
  /** On a column's first edge: the fields that are built from constants, or from what could not be traced. */
  sourcelessFields?: string[];
  /** Of a filter, join, group or sort, which has one edge for all the fields of a column. */
  fieldsRead?: string[];
  steps?: EdgeStep[];
}

const NO_DETAIL: EdgeDetail = {};

export const detailText = (detail: EdgeDetail): string => JSON.stringify(detail);

export const parseDetail = (text: string): EdgeDetail => JSON.parse(text);

export const fieldsText = (sourceField: FieldPath, targetField: FieldPath): string =>
  detailText({ sourceField, targetField });

type Rows = Pick<Edges, "edges" | "strings">;

/** The string that a cell stands for. NONE is tested first, since a negative index is slow to look up. */
export function textAt({ edges, strings }: Rows, row: number, field: number): string | undefined {
  const index = cell(edges, row, field);
  return index === NONE ? undefined : strings[index];
}

export function detailOf(rows: Rows, row: number): EdgeDetail {
  const text = textAt(rows, row, Field.detail);
  return text === undefined ? NO_DETAIL : parseDetail(text);
}
