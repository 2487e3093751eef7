import { append, at, compareText } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import { type Dag, type DagNode, type DagQuery, LEVELS, type Level } from "../model/documents.ts";
import { type Cycle, cycleDiagnostic, cyclesAt } from "./cycles.ts";
import { digraphOf, reachable, reversed } from "./digraph.ts";
import { NONE, type TaskGraph } from "./graph.ts";
import { type RollUp, rollUp, runningTasks } from "./roll-up.ts";
import { type Selection, selectTasks } from "./select.ts";
import { stagesOf } from "./stages.ts";

export function levelOf(graph: TaskGraph, { level }: DagQuery): Level {
  if (level) return level === "group" ? "flowgroup" : level === "task" ? "action" : level;
  return graph.projects.length > 0 && graph.projects.every((project) => project.defaultLevel === "pipeline")
    ? "pipeline"
    : "action";
}

/** The selected tasks, rolled up to a level, with their order. */
export function dag(graph: TaskGraph, query: Selection = {}): Dag {
  const level = levelOf(graph, query);
  const selected = selectTasks(graph, query);
  const shown = rollUp(graph, selected, level);
  const involved = withTasksBetween(graph, selected);
  const cycles = cyclesAmong(graph, involved);
  const hasOrder = cycles.every((cycle) => cycle.rollUp && !(level === "pipeline" && cycle.level === "pipeline"));
  const stages = hasOrder ? stagesFor(graph, involved, shown, level) : [];
  const stageOf = new Map(stages.flatMap((nodes, stage) => nodes.map((node) => [node, stage])));

  const { limit = Number.POSITIVE_INFINITY } = query;
  const nodes = shown.members.slice(0, limit).map((members, node): DagNode => {
    const tasks = members.map((task) => at(graph.tasks, task));
    const { repository, pipeline, group, file } = at(tasks, 0);
    return {
      name: at(shown.names, node),
      stage: stageOf.get(node) ?? null,
      ...(repository !== undefined && { repository }),
      pipeline: level === "repository" ? at(shown.names, node) : pipeline,
      ...((level === "flowgroup" || level === "action") && { group, file }),
      groups: new Set(tasks.map((task) => task.group)).size,
      tasks: tasks.length,
      external: [...new Set(tasks.flatMap((task) => task.external))].sort(),
    };
  });
  return {
    level,
    nodes,
    edges: edgesOf(graph, shown, limit),
    stages: stages.map((stage) => stage.flatMap((node) => nodes[node]?.name ?? [])),
    cycles: cycles.map(({ level: found, path, rollUp: isRollUp }) => ({ level: found, path, rollUp: isRollUp })),
    external: [...new Set(nodes.flatMap((node) => node.external))].sort(),
    diagnostics: diagnosticsWith(graph, cycles),
    ...(shown.names.length > limit && { truncated: true as const }),
  };
}

/** Those of `dag`, without the work of drawing it. */
export function dagDiagnostics(graph: TaskGraph, query: Selection): Diagnostic[] {
  return diagnosticsWith(graph, cyclesAmong(graph, withTasksBetween(graph, selectTasks(graph, query))));
}

const cyclesAmong = (graph: TaskGraph, tasks: readonly number[]): Cycle[] =>
  LEVELS.toReversed().flatMap((level) => cyclesAt(graph, tasks, level));

const diagnosticsWith = (graph: TaskGraph, cycles: Cycle[]): Diagnostic[] => [
  ...graph.diagnostics,
  ...cycles.filter((cycle) => cycle.rollUp).map((cycle) => cycleDiagnostic(graph, cycle)),
];

/** With `a` and `c` selected out of `a -> b -> c`, `b` still puts them in order. */
function withTasksBetween(graph: TaskGraph, selected: readonly number[]): readonly number[] {
  const all = runningTasks(graph);
  if (all.length === selected.length) return selected;
  const feeds = digraphOf(graph.tasks.length, graph.dependencies);
  const [below, above] = [reachable(feeds, selected), reachable(reversed(feeds), selected)];
  return all.filter((task) => below.has(task) && above.has(task));
}

/** A folder or file is in the stage of its last task. */
function stagesFor(graph: TaskGraph, involved: readonly number[], shown: RollUp, level: Level): number[][] {
  const units = rollUp(graph, involved, level, level === "repository" ? undefined : "named");
  const shownAs = (unit: number): number | undefined =>
    shown.nodeOf[at(units.members, unit).find((task) => shown.nodeOf[task] !== NONE) ?? NONE];
  const latest = new Map<number, number>();
  for (const [unit, stage] of stagesOf(units, (candidate) => shownAs(candidate) !== undefined)) {
    const node = shownAs(unit);
    if (node !== undefined) latest.set(node, Math.max(stage, latest.get(node) ?? 0));
  }
  const stages = new Map<number, number[]>();
  for (const [node, stage] of latest) append(stages, stage, node);
  return [...stages].sort(([a], [b]) => a - b).map(([, nodes]) => nodes);
}

function edgesOf(graph: TaskGraph, { names, nodeOf, feeds }: RollUp, limit: number): Dag["edges"] {
  const tables = new Map<number, string[]>();
  const key = (source: number, target: number): number => (source + 1) * (names.length + 1) + target;
  for (const { source, target, table } of graph.dependencies) {
    if (nodeOf[source] !== nodeOf[target])
      append(tables, key(at(nodeOf, source), at(nodeOf, target)), at(graph.tables, table).name);
  }
  return feeds.slice(0, limit).flatMap((targets, source) =>
    targets
      .filter((target) => target < limit)
      .map((target) => ({
        source: at(names, source),
        target: at(names, target),
        tables: [...new Set(tables.get(key(source, target)))].sort(compareText),
      })),
  );
}
