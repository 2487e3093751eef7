import { dotText, mermaidText } from "./escape.ts";

/** Boxes and arrows, by name. */
export interface Diagram {
  nodes: { name: string; caption?: string }[];
  edges: { source: string; target: string; label?: string; dashed?: boolean }[];
}

export function toDot(title: string, { nodes, edges }: Diagram): string {
  const attributes = (items: (string | false | undefined)[]): string =>
    items.some(Boolean) ? ` [${items.filter(Boolean).join(", ")}]` : "";
  return [
    `digraph ${title} {`,
    "  rankdir=LR;",
    "  node [shape=box];",
    ...nodes.map(
      ({ name, caption }) =>
        `  "${dotText(name)}"${attributes([caption && `label="${dotText(name)}\\n${dotText(caption)}"`])};`,
    ),
    ...edges.map(
      ({ source, target, label, dashed }) =>
        `  "${dotText(source)}" -> "${dotText(target)}"${attributes([label && `label="${dotText(label)}"`, dashed && "style=dashed"])};`,
    ),
    "}",
  ].join("\n");
}

export function toMermaid({ nodes, edges }: Diagram): string {
  const ids = new Map(nodes.map(({ name }, index) => [name, `n${index}`]));
  return [
    "flowchart LR",
    ...nodes.map(
      ({ name, caption }) =>
        `  ${ids.get(name)}["${mermaidText(name)}${caption ? `<br>${mermaidText(caption)}` : ""}"]`,
    ),
    ...edges.map(
      ({ source, target, label, dashed }) =>
        `  ${ids.get(source)} ${dashed ? "-.->" : "-->"}${label ? `|"${mermaidText(label)}"|` : ""} ${ids.get(target)}`,
    ),
  ].join("\n");
}
