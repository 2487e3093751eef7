import { at, compareText } from "../model/collections.ts";
import type { Level } from "../model/documents.ts";
import { derived } from "./derived.ts";
import { emptyDigraph } from "./digraph.ts";
import { type GraphTask, NONE, type TaskGraph } from "./graph.ts";

/** Tasks gathered into nodes, in discovery order. */
export interface RollUp {
  names: string[];
  /** The tasks in each node. */
  members: number[][];
  /** The node of each task, or NONE. */
  nodeOf: Int32Array;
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
export const runningTasks = derived((graph: TaskGraph): readonly number[] =>
  graph.tasks.map((_, index) => index).filter((index) => !graph.tasks[index]?.declaration),
);

/** For each task, the first task of its node at a level. With `named`, only named pipelines are rolled up. */
export function leadersOf(graph: TaskGraph, level: Level, only?: "named"): Int32Array {
  const known = leaderLists(graph).get(`${level} ${only}`);
  if (known) return known;
  const firsts = new Map<string, number>();
  const leaders = new Int32Array(graph.tasks.length);
  graph.tasks.forEach((task, index) => {
    const name = level === "action" || (only && inFolder(graph, task)) ? undefined : nameAt(level, task);
    if (name !== undefined && !firsts.has(name)) firsts.set(name, index);
    leaders[index] = name === undefined ? index : (firsts.get(name) ?? index);
  });
  leaderLists(graph).set(`${level} ${only}`, leaders);
  return leaders;
}

const leaderLists = derived((_graph: TaskGraph) => new Map<string, Int32Array>());

export function rollUp(graph: TaskGraph, tasks: readonly number[], level: Level, only?: "named"): RollUp {
  const leaders = leadersOf(graph, level, only);
  const nodeOfLeader = new Int32Array(graph.tasks.length).fill(NONE);
  const nodeOf = nodeOfLeader.slice();
  const names: string[] = [];
  const members: number[][] = [];
  tasks.forEach((index) => {
    const leader = at(leaders, index);
    if (nodeOfLeader[leader] === NONE) {
      const task = at(graph.tasks, index);
      nodeOfLeader[leader] = names.push(nameAt(only && inFolder(graph, task) ? "action" : level, task)) - 1;
      members.push([]);
    }
    nodeOf[index] = at(nodeOfLeader, leader);
    at(members, at(nodeOf, index)).push(index);
  });
  const feeds = emptyDigraph(names.length);
  graph.dependencies.forEach((dependency) => {
    const source = at(nodeOf, dependency.source);
    const target = at(nodeOf, dependency.target);
    if (source !== NONE && target !== NONE && source !== target) at(feeds, source).push(target);
  });
  const byName = (a: number, b: number): number => compareText(at(names, a), at(names, b));
  return {
    names,
    members,
    nodeOf,
    feeds: feeds.map((targets) => (targets.length < 2 ? targets : [...new Set(targets)].sort(byName))),
  };
}
