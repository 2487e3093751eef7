import { groupBy } from "../../model/collections.ts";
import type { Task } from "../../model/task.ts";

/** Where several tasks have one name, it stays with the only one that moves rows, and the rest become `name@file#2`. */
export function withUniqueNames(tasks: readonly Task[]): Task[] {
  const renamed = new Map<Task, Task>();
  for (const [name, same] of groupBy(tasks, (task) => task.name)) {
    if (same.length === 1) continue;
    const movers = same.filter(movesRows);
    const others = movers.length === 1 ? same.filter((task) => !movers.includes(task)) : same;
    for (const [file, inFile] of groupBy(others, (task) => task.file)) {
      for (const [index, task] of inFile.entries()) {
        renamed.set(task, {
          ...task,
          name: `${name}@${file}${index > 0 ? `#${index + 1}` : ""}`,
          aliases: [name, ...(task.aliases ?? [])],
        });
      }
    }
  }
  return tasks.map((task) => renamed.get(task) ?? task);
}

function movesRows({ sql, writes }: Task): boolean {
  return (
    writes !== undefined ||
    sql.some(
      ({ script, range = [], output }) =>
        output ||
        script.outline
          .slice(...range)
          .some((statement) => statement.writes.some(({ mode }) => mode !== "declare" && mode !== "alter")),
    )
  );
}
