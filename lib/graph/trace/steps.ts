import type { EdgeStep } from "../../model/documents.ts";
import type { TraceContext } from "./context.ts";
import { altered, type Origin } from "./origins.ts";
import type { Column } from "./relation.ts";

/** A column after one more projection. */
export function withStep(context: TraceContext, column: Column, text: string, line: number): Column {
  const step = { ...context.place(line), text };
  return {
    ...column,
    origins: column.origins.map((origin) => altered(origin, { trail: { step, before: origin.trail } })),
  };
}

/** The projections from an origin's source to its value. */
export function stepsOf({ trail }: Origin): EdgeStep[] {
  const steps: EdgeStep[] = [];
  for (let link = trail; link; link = link.before)
    steps.push({ expression: link.step.text, file: link.step.file, line: link.step.line });
  return steps.reverse();
}
