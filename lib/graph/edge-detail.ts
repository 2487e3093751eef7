import type { EdgeStep } from "../model/documents.ts";
import type { FieldPath } from "../model/fields.ts";
import type { Edges } from "./edge-index.ts";
import { cell, Field } from "./edge-rows.ts";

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

export const fieldsText = (sourceField: FieldPath, targetField: FieldPath): string =>
  detailText({ sourceField, targetField });

export function detailOf({ edges, strings }: Pick<Edges, "edges" | "strings">, row: number): EdgeDetail {
  const text = strings[cell(edges, row, Field.detail)];
  return text === undefined ? NO_DETAIL : JSON.parse(text);
}
