import { at } from "../../model/collections.ts";
import { addHashes } from "../../model/hash.ts";
import type { IndirectUse } from "../../model/query.ts";
import type { TaskPlace } from "../graph.ts";
import type { UnitTable } from "../link/topics.ts";
import type { PatternReader } from "./column-pattern.ts";
import type { TaskRef } from "./edge-record.ts";
import { copyOf, type Origin } from "./origins.ts";
import { type Column, type Relation, type StarRules, type Usage, usagesBehind } from "./relation.ts";

type PlainStar = Omit<StarRules, "except" | "includes" | "pattern"> & {
  except?: string[];
  includes?: string[];
  pattern?: string;
};
type PlainColumn = Omit<Column, "star"> & { star?: PlainStar };

/** A traced relation as plain data, which numbers its own tables and tasks. */
export interface SharedRelation {
  tables: Pick<UnitTable, "key" | "name">[];
  tasks: TaskRef[];
  columns: PlainColumn[];
  reads: Usage["reads"];
  indirect: readonly { origins: readonly Origin[]; use: IndirectUse; place: TaskPlace }[];
  fingerprint: number;
}

/** From the numbers that one side gives tables and tasks to the other's. */
export interface Renumbering {
  table(index: number): number;
  task(index: number): number;
}

function moved(origin: Origin, to: Renumbering): Origin {
  const { table, via } = origin;
  const copy = copyOf(origin);
  if (table >= 0) copy.table = to.table(table);
  if (via) copy.via = { task: to.task(via.task), file: via.file, line: via.line, text: via.text };
  return copy;
}

function movedUsage(
  { reads, indirect }: Pick<SharedRelation, "reads" | "indirect">,
  to: Renumbering,
): Pick<Usage, "reads" | "indirect"> {
  return {
    reads: reads.map(({ table, file, line }) => ({ table: to.table(table), file, line })),
    indirect: indirect.map(({ origins, use, place }) => ({
      origins: origins.map((origin) => moved(origin, to)),
      use,
      place: { task: to.task(place.task), file: place.file, line: place.line },
    })),
  };
}

/** Each once, or diamonds of views would double them at every level. */
const distinct = <Item>(items: Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

export function shareRelation(
  { columns, usage }: Relation,
  tables: readonly Pick<UnitTable, "key" | "name">[],
  tasks: readonly TaskRef[],
): SharedRelation {
  const [ownTables, ownTasks] = [new Map<number, number>(), new Map<number, number>()];
  const numbered = (own: Map<number, number>, index: number): number =>
    own.get(index) ?? (own.set(index, own.size).get(index) as number);
  const to: Renumbering = { table: (index) => numbered(ownTables, index), task: (index) => numbered(ownTasks, index) };
  const usages = [...usagesBehind(usage)];
  const plain = columns.map(
    ({ name, origins, fingerprint, star }): PlainColumn => ({
      name,
      fingerprint,
      origins: origins.map((origin) => moved(origin, to)),
      star: star && {
        ...star,
        except: star.except && [...star.except],
        includes: star.includes && [...star.includes],
        pattern: star.pattern?.source,
      },
    }),
  );
  const behind = usages.map((one) => movedUsage(one, to));
  return {
    tables: [...ownTables.keys()].map((index) => ({ key: at(tables, index).key, name: at(tables, index).name })),
    tasks: [...ownTasks.keys()].map((index) => at(tasks, index)),
    columns: plain,
    reads: distinct(behind.flatMap(({ reads }) => reads)),
    indirect: distinct(behind.flatMap(({ indirect }) => indirect)),
    fingerprint: usages.reduce((sum, { fingerprint }) => addHashes(sum, fingerprint), 0),
  };
}

export function openRelation(shared: SharedRelation, to: Renumbering, columnPattern: PatternReader): Relation {
  const columns = shared.columns.map(({ name, origins, fingerprint, star }): Column => {
    const own = { name, origins: origins.map((origin) => moved(origin, to)), fingerprint };
    if (!star) return own;
    const { except, includes, pattern } = star;
    return {
      ...own,
      star: {
        ...star,
        except: except && new Set(except),
        includes: includes && new Set(includes),
        pattern: pattern === undefined ? undefined : columnPattern(pattern),
      },
    };
  });
  return { columns, usage: { ...movedUsage(shared, to), inputs: [], fingerprint: shared.fingerprint } };
}
