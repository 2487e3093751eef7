import { at, groupBy } from "../../model/collections.ts";
import type { Place } from "../../model/impact.ts";
import { derived } from "../derived.ts";
import { AMBIGUOUS, cell, Field, hasBit } from "../edge-rows.ts";
import type { Graph } from "../graph.ts";
import { onePerTask, placeOf, placeOfRow, rowsReading, type Side } from "./side.ts";

const missingByName = derived((graph: Graph) => groupBy(graph.missingColumns, (missing) => missing.column));

/** Whether some task names this column and the table is known to lack it. */
export function isMissed({ graph, table }: Side, column: string): boolean {
  return (
    missingByName(graph)
      .get(column)
      ?.some(({ tables, assumed }) => !assumed && tables.includes(table)) ?? false
  );
}

/** The tasks that still name a column which the table had `before` and lacks `after`. */
export function readersOfColumn(before: Side, after: Side, column: string): Place[] {
  const { graph, table } = after;
  const fedBefore = new Set(
    rowsReading(before, column).map(
      (row) => before.graph.tables[cell(before.graph.edges, row, Field.target)]?.fullName,
    ),
  );
  const fedByIt = (task: number): boolean => {
    const { writes } = at(graph.tasks, task);
    const lasting = writes.filter((written) => !at(graph.tables, written).transient);
    return lasting.length > 0
      ? lasting.some((written) => fedBefore.has(at(graph.tables, written).fullName))
      : fedBefore.size > 0;
  };
  // A bare name that once meant this column cannot also have been in the table that it is now taken for.
  const missing = (missingByName(graph).get(column) ?? []).filter(
    ({ tables, assumed, task }) => tables.includes(table) && (!assumed || fedByIt(task)),
  );
  const certain = rowsReading(after, column).filter((row) => !hasBit(graph.edges, row, AMBIGUOUS));
  return onePerTask([
    ...missing.map((place) => placeOf(graph, place)),
    ...certain.map((row) => placeOfRow(graph, row)),
  ]);
}

export function readersOfTable(after: Side | undefined): Place[] {
  return after ? onePerTask(rowsReading(after).map((row) => placeOfRow(after.graph, row))) : [];
}
