import type { Facts } from "../../engine/facts.ts";
import type { Topic } from "../../engine/topic.ts";
import { append, at } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { taskCycleDiagnostics } from "../cycles.ts";
import type { Graph, TaskGraph } from "../graph.ts";
import { latenessOf } from "../indexes/topics.ts";
import { DESCRIPTIONS, DIAGNOSTICS, EDGE_RECORDS, OUTLINES, PROJECTS } from "../link/topics.ts";
import type { Strings } from "../strings.ts";
import { EDGE_RECORD, type EdgeRecord, type TableEffect } from "../trace/edge-record.ts";
import type { ShapeChange } from "../trace/shape.ts";
import { LISTED } from "../trace/topics.ts";
import { Assembly, inFileOrder } from "./assembly.ts";
import { catalogMismatches } from "./catalog-mismatches.ts";
import { rivalDefinitions, tableColumns } from "./table-columns.ts";
import { addTracedTags, describeTable, notesOf, pairLocations, type TableNote, withNote } from "./table-facts.ts";

async function byName<Value>(
  facts: Facts,
  topic: Topic<Value>,
  isWanted = (_owner: string): boolean => true,
): Promise<Map<string, Value[]>> {
  const all = new Map<string, Value[]>();
  await facts.forEach(topic, (name, values, owner) => {
    if (isWanted(owner)) for (const value of values) append(all, name, value);
  });
  return all;
}

async function assembleTasks(facts: Facts): Promise<{ assembly: Assembly; diagnostics: Diagnostic[] }> {
  const assembly = new Assembly(await facts.all(PROJECTS, ""));
  const notes: (TableNote | undefined)[] = [];
  await facts.forEach(OUTLINES, (name, values) => {
    const indexes = assembly.addOutline(name, at(values, 0));
    notesOf(at(values, 0)).forEach((note, own) => {
      if (note) notes[at(indexes, own)] = withNote(notes[at(indexes, own)], note);
    });
  });
  const descriptions = await byName(facts, DESCRIPTIONS);
  assembly.indexes.forEach((index, key) => {
    describeTable(at(assembly.tables, index), notes[index], descriptions.get(key) ?? []);
  });
  pairLocations(assembly.tables);
  const found = [...(await byName(facts, DIAGNOSTICS, (owner) => latenessOf(owner) === 0)).values()].flat();
  const graph = assembly.taskGraph([]);
  return { assembly, diagnostics: graph.tasks.length < 2 ? found : [...found, ...taskCycleDiagnostics(graph)] };
}

/** All of a repository's tasks and tables, which is as much as a DAG needs. */
export async function wholeTaskGraph(facts: Facts): Promise<TaskGraph> {
  const { assembly, diagnostics } = await assembleTasks(facts);
  return assembly.taskGraph(inFileOrder(diagnostics));
}

async function* withSteps(facts: Facts, units: Iterable<string>): AsyncGenerator<EdgeRecord> {
  const { recordWithSteps } = await import("../trace/trace-rule.ts");
  for (const unit of units) yield await recordWithSteps(facts, unit);
}

/** One copy of each name that was read from a store, since these are held until the end. */
function withSharedNames(change: ShapeChange, strings: Strings): ShapeChange {
  if (change.mode !== "create") return change;
  return { ...change, names: change.names.map((name) => at(strings.list, strings.indexOf(name))) };
}

/** All of a repository's lineage. It takes memory in proportion to the repository, so the functions use slices. */
export async function wholeGraph(facts: Facts, steps = false): Promise<Graph> {
  const { assembly, diagnostics } = await assembleTasks(facts);
  const { strings } = assembly;
  const effects = new Map<number, TableEffect[]>();
  const ids = await byName(facts, EDGE_RECORDS);
  for await (const record of steps
    ? withSteps(facts, ids.keys())
    : facts.values.each(EDGE_RECORD, [...ids.values()].flat())) {
    for (const { 0: table, 1: effect } of assembly.addRecord(record)) {
      if (facts.blobs) effect.changes &&= effect.changes.map((change) => withSharedNames(change, strings));
      append(effects, table, effect);
    }
  }
  const given = new Map<number, ShapeChange[]>();
  await facts.forEach(LISTED, (key, changes) => {
    const table = assembly.indexes.get(key);
    for (const change of changes) if (table !== undefined && change.mode === "given") append(given, table, change);
  });
  const columns = assembly.tables.map(({ name }, table) => {
    const own = effects.get(table) ?? [];
    effects.delete(table);
    addTracedTags(at(assembly.tables, table), own);
    for (const found of rivalDefinitions(name, own)) diagnostics.push(found);
    return tableColumns(given.get(table) ?? [], own, strings);
  });
  for (const found of catalogMismatches(assembly.taskGraph([]))) diagnostics.push(found);
  return assembly.graph(inFileOrder(diagnostics), columns);
}
