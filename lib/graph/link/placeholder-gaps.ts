import { at } from "../../model/collections.ts";
import { type Gap, gapOf } from "../../model/gap.ts";
import type { Options } from "../../model/options.ts";
import { givenValue, tokenFor, tokensIn } from "../../model/placeholders.ts";
import type { Task } from "../../model/task.ts";
import type { TaskPlace } from "../graph.ts";
import type { Step } from "./steps.ts";
import { isTransientKey } from "./table-keys.ts";
import type { UnitTable } from "./topics.ts";

type PlacedGap = TaskPlace & Gap;

/** Drops the gaps for placeholders in tables' names that have a value. */
function withoutFilled(gaps: readonly PlacedGap[], steps: readonly Step[], values: Options["values"]): PlacedGap[] {
  const hasValue = ({ kind, subject }: PlacedGap): boolean =>
    kind === "run-time" && subject !== undefined && givenValue(subject, values) !== undefined;
  if (!gaps.some(hasValue)) return [...gaps];
  const inNames = new Set<string>();
  for (const { task, line, reads, writes } of steps)
    for (const { name } of [...reads, ...writes])
      for (const token of tokensIn(name)) inNames.add(`${task} ${line} ${token}`);
  return gaps.filter((gap) => !hasValue(gap) || !inNames.has(`${gap.task} ${gap.line} ${gap.subject}`));
}

/** A unit's gaps, with one for each placeholder that a task's table names still hold, unless its format has given one. */
export function withPlaceholderGaps(
  untraced: readonly PlacedGap[],
  steps: readonly Step[],
  tables: readonly UnitTable[],
  values: Options["values"],
  tasks: readonly Pick<Task, "listedTokens">[],
): PlacedGap[] {
  const gaps = withoutFilled(untraced, steps, values);
  const tokens = tables.map(({ key, name = key }) => (isTransientKey(key) ? [] : tokensIn(name)));
  if (tokens.every(({ length }) => length === 0)) return gaps;

  const reported = new Set<string>();
  for (const [task, { listedTokens = [] }] of tasks.entries())
    for (const name of listedTokens) reported.add(`${task} ${name}`);
  for (const { task, subject = "", values: lacking = [] } of gaps)
    for (const name of [subject, ...lacking.map((value) => value.name)]) reported.add(`${task} ${name.toLowerCase()}`);
  for (const { task, file, reads, writes, taskReads } of steps) {
    for (const { table, line } of [...writes, ...reads, ...taskReads]) {
      for (const name of at(tokens, table)) {
        if (reported.has(`${task} ${name.toLowerCase()}`)) continue;
        reported.add(`${task} ${name.toLowerCase()}`);
        const gap = gapOf("run-time", `a table's name holds ${tokenFor(name)}, which has no value`, name);
        gaps.push({ task, file, line, ...gap, values: [{ name }] });
      }
    }
  }
  return gaps;
}
