import { at, compareText } from "../model/collections.ts";
import type { Level } from "../model/documents.ts";
import { emptyDigraph } from "./digraph.ts";
import type { GraphTask, TaskGraph } from "./graph.ts";

/** Tasks gathered into nodes, in discovery order. */
export interface RollUp {
  names: string[];
  /** The tasks in each node. */
  members: number[][];
  /** The node of each task that has one. */
  nodeOf: Map<number, number>;
  /** The nodes that each one feeds, by name. */
  feeds: number[][];
}

export const nameAt = (level: Level, task: GraphTask): string => {
  if (level === "repository") return task.repository ?? "this repository";
  return level === "pipeline" ? task.pipeline : level === "flowgroup" ? task.group : task.name;
};

export const inFolder = (graph: TaskGraph, task: GraphTask): boolean =>
  at(graph.projects, task.project).pipelines === "folders";

/** The tasks that a DAG shows. */
export const runningTasks = (graph: TaskGraph): number[] =>
  [...graph.tasks.keys()].filter((task) => !at(graph.tasks, task).declaration);

export function rollUp(graph: TaskGraph, tasks: Iterable<number>, levelOf: (task: GraphTask) => Level): RollUp {
  const nodes = new Map<string, number>();
  const rolled: RollUp = { names: [], members: [], nodeOf: new Map(), feeds: [] };
  for (const index of tasks) {
    const task = at(graph.tasks, index);
    const level = levelOf(task);
    const key = `${level} ${nameAt(level, task)}`;
    let node = nodes.get(key);
    if (node === undefined) {
      node = rolled.names.push(nameAt(level, task)) - 1;
      nodes.set(key, node);
      rolled.members.push([]);
    }
    at(rolled.members, node).push(index);
    rolled.nodeOf.set(index, node);
  }
  const feeds = emptyDigraph(nodes.size);
  for (const dependency of graph.dependencies) {
    const [source, target] = [rolled.nodeOf.get(dependency.source), rolled.nodeOf.get(dependency.target)];
    if (source !== undefined && target !== undefined && source !== target) at(feeds, source).push(target);
  }
  const byName = (a: number, b: number): number => compareText(at(rolled.names, a), at(rolled.names, b));
  return {
    ...rolled,
    feeds: feeds.map((targets) => (targets.length < 2 ? targets : [...new Set(targets)].sort(byName))),
  };
}
