import { at } from "../model/collections.ts";
import { components } from "./digraph.ts";
import type { RollUp } from "./roll-up.ts";

/** The nodes of one loop, or a node that is in none. */
interface Knot {
  nodes: number[];
  waitsFor: number;
  stage: number;
}

/**
 * Gives each node's stage, in build order: a node is one past its latest upstream, and follows it as Lakehouse Plumber
 * orders them. Nodes in a loop share a stage. A node that does not `count` keeps the order but takes no stage of its own.
 */
export function stagesOf({ feeds }: RollUp, counts: (node: number) => boolean): Map<number, number> {
  const component = components(feeds);
  const knots = new Map<number, Knot>();
  for (const [node, id] of component.entries()) {
    const knot = knots.get(id) ?? { nodes: [], waitsFor: 0, stage: 0 };
    knots.set(id, knot);
    knot.nodes.push(node);
  }
  const fedBy = (node: number): Knot[] =>
    at(feeds, node).flatMap((target) =>
      component[target] === component[node] ? [] : (knots.get(at(component, target)) ?? []),
    );
  for (const node of feeds.keys()) for (const knot of fedBy(node)) knot.waitsFor++;

  const stages = new Map<number, number>();
  const ready = [...knots.values()].filter((knot) => knot.waitsFor === 0);
  for (const { nodes, stage } of ready) {
    const next = stage + (nodes.some(counts) ? 1 : 0);
    for (const node of nodes) {
      stages.set(node, stage);
      for (const knot of fedBy(node)) {
        knot.stage = Math.max(knot.stage, next);
        if (--knot.waitsFor === 0) ready.push(knot);
      }
    }
  }
  return stages;
}
