import type { TableType } from "../../model/script.ts";
import type { Card, Shape } from "./diagram.ts";

export type Heading = Pick<Card, "id" | "name" | "title" | "caption" | "shape">;

export const TABLE_SHAPES: Record<TableType, Shape> = {
  TABLE: "table",
  VIEW: "view",
  STREAMING_TABLE: "stream",
  PATH: "path",
};

export const TABLE_WORDS: Record<TableType, string> = {
  TABLE: "table",
  VIEW: "view",
  STREAMING_TABLE: "streaming table",
  PATH: "path",
};

/** A query, notebook or dashboard that reads tables and writes none. No table has a NUL in its name. */
export function readerHeading(task: string): Heading {
  return { id: `\0reader ${task}`, name: task, title: task, caption: "only reads", shape: "task" };
}

/** `sales.orders` is titled "orders" over "sales", and `s3://lake/orders/*.csv` "orders" over "s3://lake". */
export function tableHeading(name: string, type: TableType): Heading {
  const trimmed = type === "PATH" ? name.replace(/\/(\*.*)?$/s, "") : name;
  const cut = trimmed.lastIndexOf(type === "PATH" ? "/" : ".");
  return {
    id: name,
    name,
    title: trimmed.slice(cut + 1) || name,
    caption: cut > 0 ? trimmed.slice(0, cut) : TABLE_WORDS[type],
    shape: TABLE_SHAPES[type],
  };
}
