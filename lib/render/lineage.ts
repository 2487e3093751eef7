import type { Lineage } from "../model/documents.ts";
import { type Diagram, toDot, toMermaid } from "./diagram.ts";
import { dotted } from "./dotted.ts";
import { lineageText } from "./lineage-text.ts";

export const LINEAGE_FORMATS = ["text", "json", "dot", "mermaid"] as const;
export type LineageFormat = (typeof LINEAGE_FORMATS)[number];

export function renderLineage(document: Lineage, format: LineageFormat): string {
  if (format === "json") return JSON.stringify(document);
  if (format === "text") return lineageText(document);
  const diagram =
    document.start?.column === undefined ? tableDiagram(document) : columnDiagram(document, dotted(document.start));
  return format === "dot" ? toDot("lineage", diagram) : toMermaid(diagram);
}

function tableDiagram({ nodes, tables }: Lineage): Diagram {
  const edges = tables.flatMap(({ source, target, observed }) =>
    source === null || target === null ? [] : [{ source, target, dashed: observed }],
  );
  return { nodes: nodes.map(({ name }) => ({ name })), edges: distinct(edges) };
}

function columnDiagram({ columns, indirect }: Lineage, start: string): Diagram {
  const edges = distinct([
    ...columns.flatMap(({ source, target, expression, ambiguous, observed }) =>
      source && target
        ? [
            {
              source: dotted(source),
              target: dotted(target),
              label: expression?.slice(0, 80),
              dashed: ambiguous ?? observed,
            },
          ]
        : [],
    ),
    ...indirect.flatMap(({ source, target, use }) =>
      target === null ? [] : [{ source: dotted(source), target, label: use, dashed: true }],
    ),
  ]);
  const names = new Set([start, ...edges.flatMap(({ source, target }) => [source, target])]);
  return { nodes: [...names].map((name) => ({ name })), edges };
}

function distinct(edges: Diagram["edges"]): Diagram["edges"] {
  return [...new Map(edges.map((edge) => [JSON.stringify(edge), edge])).values()];
}
