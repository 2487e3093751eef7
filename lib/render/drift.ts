import type { Drift } from "../exchange/drift.ts";
import { dotted } from "./dotted.ts";
import { oneLine } from "./escape.ts";

export const DRIFT_FORMATS = ["text", "json"] as const;
export type DriftFormat = (typeof DRIFT_FORMATS)[number];

export function renderDrift(document: Drift, format: DriftFormat): string {
  if (format === "json") return JSON.stringify(document);
  const { notInCode, notObserved, notes, truncated } = document;
  const arrow = (edge: Drift["notInCode" | "notObserved"][number]): string =>
    `  ${dotted({ table: edge.source, column: edge.sourceColumn })} -> ${dotted({ table: edge.target, column: edge.targetColumn })}`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${title} (${lines.length}):`, ...lines, ""] : [];
  const lines = [
    ...section(
      "Ran, but not in the code",
      notInCode.map(
        (edge) => `${arrow(edge)}  (${edge.jobs.join(", ")})${edge.lastSeen ? `  last seen ${edge.lastSeen}` : ""}`,
      ),
    ),
    ...section(
      "In the code, but not seen to run",
      notObserved.map((edge) => `${arrow(edge)}  (${edge.task})  ${edge.file}:${edge.line}`),
    ),
  ];
  return [
    ...(lines.length > 0 ? lines : ["No drift."]),
    ...(truncated ? ["(cut short: there is more beyond this limit)"] : []),
    ...notes.map((note) => `Note: ${note}`),
  ]
    .map(oneLine)
    .join("\n")
    .trimEnd();
}
