import { at } from "../model/collections.ts";
import { derived } from "../model/derived.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Dag, Level } from "../model/documents.ts";
import { NONE, type TaskGraph } from "./graph.ts";
import { inFolder, rollUp, runningTasks } from "./roll-up.ts";
import { skeletonOf } from "./skeleton/builder.ts";
import { stronglyConnectedComponents } from "./skeleton/components.ts";
import { dependenciesOf } from "./skeleton/dependencies.ts";
import { loopThrough, merged } from "./skeleton/hub-graph.ts";
import { indexesWhere, lengthAt, listAt, positionsByKey } from "./skeleton/int-lists.ts";
import { projectOf, type Skeleton } from "./skeleton/skeleton.ts";

/** How many a DAG lists at each level. */
const MAX_CYCLES = 20;

export interface Cycle extends Readonly<Dag["cycles"][number]> {
  /** The tasks of the nodes on its path. */
  tasks: number[];
}

const taskComponents = derived((skeleton: Skeleton) => stronglyConnectedComponents(dependenciesOf(skeleton)));

/** Components are numbered from 0, so the last number is taken only if each vertex is alone in its own. */
const isAcyclic = (component: Int32Array): boolean => component.includes(component.length - 1);

/** The levels at which all the tasks were found to have no loop, so that no selection of them has one. */
const loopFreeLevels = derived((_skeleton: Skeleton) => new Set<Level>());

/** One loop for each strongly connected component. Folders are not units of deployment, so only tasks can loop there. */
export function cyclesAt(skeleton: Skeleton, tasks: Int32Array, level: Level, limit = MAX_CYCLES): Cycle[] {
  if (loopFreeLevels(skeleton).has(level)) return [];
  if (level === "action" && tasks.length > 1 && isAcyclic(taskComponents(skeleton))) return [];
  if (level !== "action" && skeleton.projects.every(({ pipelines }) => pipelines === "folders")) return [];
  const { count, nodeOf, nameOf, compare } = rollUp(skeleton, tasks, level, "named");
  if (count < 2) return [];
  const graph = merged(dependenciesOf(skeleton), nodeOf, count);
  const component = stronglyConnectedComponents(graph);
  const nodesIn = positionsByKey(component.subarray(0, count), component.length);
  const firsts = indexesWhere(count, (node) => {
    const id = component[node] as number;
    return lengthAt(nodesIn, id) > 1 && nodesIn.items[nodesIn.starts[id] as number] === node;
  });
  if (firsts.length === 0) {
    if (tasks.length === runningTasks(skeleton).length) loopFreeLevels(skeleton).add(level);
    return [];
  }
  const members = positionsByKey(nodeOf, count);
  const tasksOf = (nodes: number[]): number[] => nodes.flatMap((node) => [...listAt(members, node)]);
  const isOnTaskCycle = crossingTest(skeleton, nodeOf);
  return [...firsts].slice(0, limit).flatMap((first) => {
    const nodes = [...listAt(nodesIn, at(component, first))];
    const within = tasksOf(nodes);
    if (level !== "action" && within.every((task) => inFolder(skeleton, task))) return [];
    const start = nodes.reduce((a, b) => (compare(a, b) <= 0 ? a : b));
    const path = loopThrough(graph, start, component, compare);
    return [{ level, path: path.map(nameOf), rollUp: !within.some(isOnTaskCycle), tasks: tasksOf(path) }];
  });
}

/** Tells whether a task is on a loop of tasks that leaves its node. */
function crossingTest(skeleton: Skeleton, nodeOf: Int32Array): (task: number) => boolean {
  const component = taskComponents(skeleton);
  const lastTask = new Int32Array(component.length).fill(NONE);
  const crosses = new Uint8Array(component.length);
  nodeOf.forEach((node, task) => {
    const id = at(component, task);
    if (lastTask[id] !== NONE && nodeOf[at(lastTask, id)] !== node) crosses[id] = 1;
    lastTask[id] = task;
  });
  return (task) => crosses[at(component, task)] === 1;
}

export function cycleDiagnostic(skeleton: Skeleton, { level, path, rollUp: isRollUp, tasks }: Cycle): Diagnostic {
  const first = at(tasks, 0);
  const { pipeline } = skeleton.tasks;
  const [file, line] = [skeleton.texts.get(at(skeleton.tasks.file, first)), at(skeleton.tasks.line, first)];
  const { code = "HW-DAG-001", dependentsFirst } = projectOf(skeleton, first).cycleStyle ?? {};
  const loop = `circular dependency detected: ${(dependentsFirst ? path.toReversed() : path).join(" -> ")}`;
  if (!isRollUp) return { code, severity: "error", message: loop, file, line };
  const harmless = tasks.every((task) => pipeline[task] === pipeline[first]);
  const message = `${loop} (only after roll-up to ${level}s: the tasks themselves form no cycle${harmless ? ", and the stages still stand" : ""})`;
  return { code, severity: harmless ? "warning" : "error", message, file, line };
}

/** Every loop of tasks. Any subset of the tasks that holds a whole strongly connected component gives the same for it. */
export const taskCycles = (skeleton: Skeleton): Cycle[] =>
  cyclesAt(skeleton, runningTasks(skeleton), "action", Number.POSITIVE_INFINITY);

export function taskCycleDiagnostics(graph: TaskGraph | Skeleton): Diagnostic[] {
  const skeleton = skeletonOf(graph);
  return taskCycles(skeleton).map((cycle) => cycleDiagnostic(skeleton, cycle));
}
