import type { TableFacts, Task } from "../../model/task.ts";
import type { ReadWarning } from "./attachment.ts";
import type { Products } from "./producers.ts";
import type { Flowgroup } from "./resolve.ts";

/** What one flowgroup file, or one file of a blueprint's instances, adds to its project. */
export interface Part {
  file: string;
  isInstance: boolean;
  flowgroups: (Products & Pick<Flowgroup, "name" | "jobName">)[];
  tasks: Task[];
  tables: TableFacts[];
  /** Tables that Python or a quarantine fills, which are known only once their action has been read. */
  sideTables: string[];
  warnings: ReadWarning[];
  landings: string[];
}

/** The part of these flowgroups, before their actions are read. */
export function emptyPart(file: string, flowgroups: readonly Flowgroup[]): Part {
  return {
    file,
    isInstance: flowgroups[0]?.blueprint !== undefined,
    flowgroups: flowgroups.map(({ pipeline, name, jobName, actions }) => ({
      pipeline,
      name,
      jobName,
      views: actions.map(({ view }) => view).filter((view) => view !== undefined),
      tables: actions.map(({ table }) => table).filter((table) => table !== undefined),
    })),
    tasks: [],
    tables: [],
    sideTables: [],
    warnings: [],
    landings: [],
  };
}
