import { at } from "../model/collections.ts";

/** For each node, the nodes that it points at. Nothing here recurses, since a chain may be any length. */
type Digraph = readonly (readonly number[])[];

export function emptyDigraph(size: number): number[][] {
  const graph: number[][] = [];
  while (graph.length < size) graph.push([]);
  return graph;
}

export function reversed(graph: Digraph): number[][] {
  const back = emptyDigraph(graph.length);
  for (const [node, targets] of graph.entries()) for (const target of targets) at(back, target).push(node);
  return back;
}

/** Tarjan's strongly connected components, numbered so that a node only points into its own or a lower one. */
export function components(graph: Digraph): Int32Array {
  const component = new Int32Array(graph.length).fill(-1);
  const entered = new Int32Array(graph.length);
  const low = new Int32Array(graph.length);
  const nextEdge = new Int32Array(graph.length);
  const open: number[] = [];
  let clock = 0;
  let found = 0;
  for (let root = 0; root < graph.length; root++) {
    const path = entered[root] ? [] : [root];
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      if (!entered[node]) {
        entered[node] = low[node] = ++clock;
        open.push(node);
      }
      const target = at(graph, node)[at(nextEdge, node)];
      if (target === undefined) {
        path.pop();
        if (low[node] !== entered[node]) continue;
        for (const member of open.splice(open.lastIndexOf(node))) component[member] = found;
        found++;
      } else if (!entered[target]) path.push(target);
      else {
        if (component[target] === -1) low[node] = Math.min(at(low, node), at(low, target));
        nextEdge[node] = at(nextEdge, node) + 1;
      }
    }
  }
  return component;
}

/** The starts and all within `depth` edges of them. */
export function reachable(graph: Digraph, starts: Iterable<number>, depth = Number.POSITIVE_INFINITY): Set<number> {
  const seen = new Set(starts);
  let frontier = [...seen];
  for (let hop = 0; hop < depth && frontier.length > 0; hop++) {
    const next: number[] = [];
    for (const node of frontier) {
      for (const target of at(graph, node)) {
        if (!seen.has(target)) next.push(target);
        seen.add(target);
      }
    }
    frontier = next;
  }
  return seen;
}

/** A shortest path from `start` back to itself through `members`, which must be its component. */
export function loopThrough(graph: Digraph, start: number, members: ReadonlySet<number>): number[] {
  const cameFrom = new Map<number, number>();
  const queue = [start];
  for (const node of queue) {
    for (const target of at(graph, node)) {
      if (!members.has(target) || cameFrom.has(target)) continue;
      cameFrom.set(target, node);
      queue.push(target);
    }
    if (cameFrom.has(start)) break;
  }
  const path = [start];
  for (let node = cameFrom.get(start); node !== undefined && node !== start; node = cameFrom.get(node)) path.push(node);
  return [...path, start].reverse();
}

export interface Arc {
  source: number;
  target: number;
  /** Worth following only where it closes no loop. */
  optional?: boolean;
}

export function digraphOf(size: number, arcs: Iterable<Arc>): number[][] {
  const graph = emptyDigraph(size);
  for (const { source, target } of arcs) at(graph, source).push(target);
  return graph;
}

export function withoutOptionalLoops<Item extends Arc>(size: number, arcs: Item[]): Item[] {
  if (!arcs.some((arc) => arc.optional)) return arcs;
  const component = components(digraphOf(size, arcs));
  return arcs.filter(({ source, target, optional }) => !optional || component[source] !== component[target]);
}

/** Whether arcs make a loop once each node is replaced by its leader. An arc within one leader's nodes does not count. */
export function hasLoop(arcs: readonly Arc[], leaders: Int32Array): boolean {
  const waiting = new Int32Array(leaders.length);
  const firstArc = new Int32Array(leaders.length).fill(-1);
  const nextArc = new Int32Array(arcs.length);
  arcs.forEach((arc, index) => {
    const source = at(leaders, arc.source);
    const target = at(leaders, arc.target);
    if (source === target) return;
    nextArc[index] = at(firstArc, source);
    firstArc[source] = index;
    waiting[target] = at(waiting, target) + 1;
  });
  const ready: number[] = [];
  for (let node = 0; node < waiting.length; node++) if (waiting[node] === 0) ready.push(node);
  for (const node of ready) {
    for (let index = at(firstArc, node); index >= 0; index = at(nextArc, index)) {
      const target = at(leaders, at(arcs, index).target);
      waiting[target] = at(waiting, target) - 1;
      if (waiting[target] === 0) ready.push(target);
    }
  }
  return ready.length < leaders.length;
}
