/** Checked access to node-sql-parser's trees. What is not understood is refused, never dropped. */

export type Node = Record<string, unknown>;

export function refuse(): never {
  throw new Error("not understood");
}

function isEmpty(value: unknown): boolean {
  if (value === null || value === undefined || value === false || value === "") return true;
  return typeof value === "object" && Object.values(value).every(isEmpty);
}

export function nodeOf(value: unknown): Node {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Node) : refuse();
}

const HARMLESS = ["type", "parentheses", "loc", "tableList", "columnList"];

/** The node, provided that it says nothing beyond `keys`. */
export function only(value: unknown, ...keys: string[]): Node {
  const node = nodeOf(value);
  for (const key in node) if (!keys.includes(key) && !HARMLESS.includes(key) && !isEmpty(node[key])) refuse();
  return node;
}

export function listOf(value: unknown): unknown[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value) ? value : refuse();
}

/** The grammars give a name as a string, or inside one or two wrappers. */
export function nameIn(value: unknown): string {
  if (typeof value === "string") return value.toLowerCase();
  const node = only(value, "expr", "value", "column");
  return nameIn(node.expr ?? node.value ?? node.column);
}
