import { at, compareText, groupBy } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Dag, Level } from "../model/documents.ts";
import { derived } from "./derived.ts";
import { components, digraphOf, hasLoop, loopThrough } from "./digraph.ts";
import type { GraphTask, TaskGraph } from "./graph.ts";
import { inFolder, leadersOf, rollUp, runningTasks } from "./roll-up.ts";

const MOST_CYCLES = 20;

export interface Cycle extends Readonly<Dag["cycles"][number]> {
  /** The tasks of the nodes on its path. */
  tasks: GraphTask[];
}

const verdicts = derived((_graph: TaskGraph) => new Map<Level, boolean>());

/** Nearly every graph has no loop, which is much cheaper to show than it is to find one. */
function loopsAt(graph: TaskGraph, level: Level): boolean {
  const loops = verdicts(graph).get(level) ?? hasLoop(graph.dependencies, leadersOf(graph, level, "named"));
  verdicts(graph).set(level, loops);
  return loops;
}

/** One loop for each knot of nodes. Folders are not units of deployment, so only tasks can loop there. */
export function cyclesAt(graph: TaskGraph, tasks: readonly number[], level: Level): Cycle[] {
  if (!loopsAt(graph, level)) return [];
  const { names, members, feeds, nodeOf } = rollUp(graph, tasks, level, "named");
  const component = components(feeds);
  const knots = [...groupBy(names.keys(), (node) => component[node]).values()].filter((nodes) => nodes.length > 1);
  if (knots.length === 0) return [];
  const taskKnot = components(digraphOf(graph.tasks.length, graph.dependencies));
  const crossing = graph.dependencies.filter(
    ({ source, target }) => taskKnot[source] === taskKnot[target] && nodeOf[source] !== nodeOf[target],
  );
  const onTaskCycle = new Set(crossing.map(({ source }) => nodeOf[source]));
  return knots.slice(0, MOST_CYCLES).flatMap((nodes) => {
    const start = nodes.reduce((a, b) => (compareText(at(names, a), at(names, b)) <= 0 ? a : b));
    const tasksOf = (path: number[]): GraphTask[] =>
      path.flatMap((node) => at(members, node).map((task) => at(graph.tasks, task)));
    const path = loopThrough(feeds, start, new Set(nodes));
    if (level !== "action" && tasksOf(nodes).every((task) => inFolder(graph, task))) return [];
    const isRollUp = !nodes.some((node) => onTaskCycle.has(node));
    return [{ level, path: path.map((node) => at(names, node)), rollUp: isRollUp, tasks: tasksOf(path) }];
  });
}

export function cycleDiagnostic(graph: TaskGraph, { level, path, rollUp: isRollUp, tasks }: Cycle): Diagnostic {
  const { file, line, project, pipeline } = at(tasks, 0);
  const { code = "HW-DAG-001", dependentsFirst } = at(graph.projects, project).cycleStyle ?? {};
  const loop = `circular dependency detected: ${(dependentsFirst ? path.toReversed() : path).join(" -> ")}`;
  if (!isRollUp) return { code, severity: "error", message: loop, file, line };
  const harmless = tasks.every((task) => task.pipeline === pipeline);
  const message = `${loop} (only after roll-up to ${level}s: the tasks themselves form no cycle${harmless ? ", and the stages still stand" : ""})`;
  return { code, severity: harmless ? "warning" : "error", message, file, line };
}

export function taskCycleDiagnostics(graph: TaskGraph): Diagnostic[] {
  return cyclesAt(graph, runningTasks(graph), "action").map((cycle) => cycleDiagnostic(graph, cycle));
}
