import type { Facts } from "../../engine/facts.ts";
import { Run } from "../../engine/run.ts";
import type { Computation, KeyedRule, Topic } from "../../engine/topic.ts";
import { at } from "../../model/collections.ts";
import { gapOf } from "../../model/gap.ts";
import { gathered } from "../assemble/table-facts.ts";
import type { GraphTable } from "../graph.ts";
import { MAX_GROUP } from "../link/find-groups.ts";
import { bareTable, isPathKey, isTransientKey } from "../link/table-keys.ts";
import {
  DESCRIPTIONS,
  EDGE_RECORDS,
  GROUPS,
  type Group,
  MEMBERS,
  RANKS,
  STORED_AT,
  TAKERS,
  UNITS,
  Use,
} from "../link/topics.ts";
import { UNIT, type Unit } from "../link/unit.ts";
import type { PatternReader } from "./column-pattern.ts";
import { EDGE_RECORD, type EdgeRecord } from "./edge-record.ts";
import { inputRelations, inputShape, outsideGroup, shapeTopics, type Visible } from "./input-shapes.ts";
import { changesShape } from "./order.ts";
import type { Relation } from "./relation.ts";
import type { ShapeChange } from "./shape.ts";
import { NO_INPUT } from "./shapes.ts";
import { openRelation, shareRelation } from "./shared-relation.ts";
import { DECLARED, DEFINED, FILLED, LISTED, RELATIONS } from "./topics.ts";
import { type TraceInputs, traceColumns } from "./trace-columns.ts";
import { TraceScope } from "./trace-scope.ts";
import { afterWrite } from "./transients.ts";

const APART = gapOf(
  "unreadable",
  `it is in a cycle of more than ${MAX_GROUP} files, so the columns that the others make are not known`,
);

/** Makes a unit's edge record from the shapes of its tables, and declares the shapes that it makes. */
export const traceRule: KeyedRule<unknown> = {
  topic: UNITS,
  ranks: RANKS,
  async run(unit, computation) {
    const group = computation.first(GROUPS, unit);
    if (group !== undefined && !group.apart && group.leader !== unit) return;
    const { scope, inputs } = await prepare(unit, group, computation);
    const { record, relations } = await computation.untilAnswered(() => traceColumns(scope, inputs));
    declareShapes(computation, record, inputs);
    for (const [table, relation] of relations)
      computation.declare(RELATIONS, at(scope.tables, table).key, shareRelation(relation, scope.tables, scope.tasks));
    computation.declare(EDGE_RECORDS, unit, await computation.values.put(EDGE_RECORD, record));
  },
};

async function prepare(
  unit: string,
  group: Group | undefined,
  computation: Computation,
): Promise<{ scope: TraceScope; inputs: TraceInputs }> {
  const { values } = computation;
  const isJoint = group !== undefined && !group.apart;
  const members = (isJoint && computation.first(MEMBERS, unit)) || [unit];
  if (isJoint) await Promise.all([computation.alone(), computation.prefetch(members.map((member) => [UNITS, member]))]);
  const ids = members.map((member) => computation.first(UNITS, member) ?? "");
  const units = await Promise.all(ids.map((id) => values.get(UNIT, id, computation)));
  await computation.prefetch(shapeQuestions(units));

  const { scope, inputs } = await computation.untilAnswered(() => {
    const own = new TraceScope();
    for (const [index, member] of members.entries()) own.addUnit(member, at(units, index));
    const isVisible: Visible = group?.apart ? outsideGroup(computation, unit) : () => true;
    return { scope: own, inputs: inputsOf(own, new Set(members), computation, isVisible) };
  });
  const [start] = scope.steps;
  if (group?.apart && start) scope.untraced.push({ task: start.task, file: start.file, line: start.line, ...APART });
  return { scope, inputs };
}

function* shapeQuestions(units: readonly Unit[]): Generator<[Topic<unknown>, string]> {
  for (const { tables } of units)
    for (const { key, needs } of tables)
      if (key !== "") for (const topic of shapeTopics(key, needs)) yield [topic, key];
}

/** A stored record, made again with the steps of its edges. Few walks ask for those, so no push pays for them. */
export async function recordWithSteps(facts: Facts, unit: string): Promise<EdgeRecord> {
  // Any fact may be one that it declared, and must not see.
  const run = new Run(facts, {
    rule: UNITS.name,
    key: unit,
    declaredBefore: { indexOf: () => 0 },
    alone: async () => {},
  });
  const { scope, inputs } = await run.untilAnswered(() => prepare(unit, run.first(GROUPS, unit), run));
  return run.untilAnswered(() => traceColumns(scope, inputs, true).record);
}

function inputsOf(scope: TraceScope, members: ReadonlySet<string>, ask: Computation, isVisible: Visible): TraceInputs {
  const firstChanges = new Map<number, { unit: string; mode: ShapeChange["mode"] }>();
  const written = new Set<number>();
  for (const { writes, task } of scope.steps) {
    for (const write of writes) {
      written.add(write.table);
      if (changesShape(write) && !firstChanges.has(write.table))
        firstChanges.set(write.table, { unit: at(scope.tasks, task)[0], mode: write.mode as ShapeChange["mode"] });
    }
  }

  // Few queries have a pattern, and the engine that matches one takes long to load.
  const columnPattern: PatternReader = (source) =>
    ask.loaded("column patterns", () => import("./column-pattern.ts")).columnPattern(source);
  const colocated = new Map<number, number>();
  const relations = new Map<number, Relation>();
  const tags = new Map<number, GraphTable["columnTags"]>();
  const shared = new Set<number>();
  // The loop adds tables, which it must not visit.
  for (let table = 0, count = scope.tables.length; table < count; table++) {
    const { key, location, needs } = at(scope.tables, table);
    if (key === "") continue;
    if (location !== undefined && needs !== 0) {
      const sameLocationAs = ask.all(STORED_AT, location).findLast((other) => isPathKey(other.key) !== isPathKey(key));
      if (sameLocationAs) colocated.set(table, scope.table({ ...sameLocationAs, needs }));
    }
    if (!isTransientKey(key)) continue;
    if (written.has(table)) tags.set(table, gathered(ask.all(DESCRIPTIONS, key)).columnTags);
    if (written.has(table) && ask.entries(TAKERS, key).some(({ owner }) => !members.has(owner))) shared.add(table);
    for (const one of needs === 0 ? [] : inputRelations(ask, key, isVisible)) {
      const relation = openRelation(
        one,
        {
          // Whether its columns are all known decides what a name that is missing from the view may mean.
          table: (index) => scope.foreignTable(at(one.tables, index), Use.declare | Use.create | Use.alter),
          task: (index) => scope.foreignTask(at(one.tasks, index)),
        },
        columnPattern,
      );
      relations.set(table, afterWrite(relations.get(table), "insert", relation));
    }
  }

  return {
    tables: scope.tables.map((used, index) => {
      const table = bareTable(used);
      if (colocated.has(index)) table.sameLocationAs = colocated.get(index);
      if (tags.has(index)) table.columnTags = tags.get(index);
      return table;
    }),
    shapes: scope.tables.map(({ key, needs }, table) =>
      isTransientKey(key) ? NO_INPUT : inputShape(ask, key, needs, isVisible, firstChanges.get(table)),
    ),
    relations,
    shared,
    columnPattern,
  };
}

const TOPICS_OF = { given: [LISTED], declare: [DECLARED, DEFINED], create: [DEFINED], alter: [LISTED] };

function declareShapes(computation: Computation, { tables, strings }: EdgeRecord, { shapes }: TraceInputs): void {
  for (let table = 0; table < tables.length; table++) {
    const { key, changes = [], written = [] } = at(tables, table);
    for (const [position, change] of changes.entries())
      for (const topic of TOPICS_OF[change.mode])
        computation.declare(topic, key, position === 0 ? change : { ...change, position });
    if (changes.length > 0 || written.length === 0 || at(shapes, table).shape.names) continue;
    computation.declare(
      FILLED,
      key,
      written.map((name) => at(strings, name)),
    );
  }
}
