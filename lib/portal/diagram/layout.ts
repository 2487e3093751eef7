import { type EdgeLabel, Graph, type GraphLabel, layout as layoutWithDagre, type NodeLabel } from "@dagrejs/dagre";
import { compareText } from "../../model/collections.ts";
import type { Card, Diagram, Link } from "./diagram.ts";
import { type Lane, type Point, type Route, route } from "./route.ts";

export const HEADER_HEIGHT = 42;
export const ROW_HEIGHT = 22;
const ROWS_PADDING = 4;
const BAND_HEIGHT = 30;
export const MARGIN = 24;
/** Dagre adds a node for each column that an edge crosses. Past this many, the longest edges are not steered. */
const CROSSING_BUDGET = 600;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  cards: (Box & { card: Card })[];
  links: (Route & { link: Link })[];
  bands: { label: string; x: number; y: number }[];
}

export interface Metrics {
  widthOf(card: Card): number;
  columnGap: number;
}

type DagreGraph = Graph<GraphLabel, NodeLabel, EdgeLabel>;

export function rowTop(index: number): number {
  return HEADER_HEIGHT + ROWS_PADDING + index * ROW_HEIGHT;
}

function heightOf({ rows, footer }: Card): number {
  const lines = rows.length + (footer ? 1 : 0);
  return lines ? rowTop(lines) + ROWS_PADDING : HEADER_HEIGHT;
}

export function layOut(diagram: Diagram, metrics: Metrics): Layout {
  // Dagre keeps nodes in plain objects, so it is given numbers and never users' names.
  const keys = new Map(diagram.cards.map((card, index) => [card.id, `n${1e6 + index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? "";
  const top = MARGIN + (diagram.cards.some((card) => card.band) ? BAND_HEIGHT : 0);
  const graph: DagreGraph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 10, edgesep: 5, ranksep: metrics.columnGap, marginx: MARGIN });
  for (const card of diagram.cards) {
    graph.setNode(keyOf(card.id), { width: metrics.widthOf(card), height: heightOf(card) });
  }
  addEdges(graph, diagram, keyOf);
  layoutWithDagre(graph, { constraints: foldsLast(diagram.cards, keyOf) });

  const centres = diagram.cards.map((card) => ({ card, ...graph.node(keyOf(card.id)) }));
  const columnWidths = new Map<number, number>();
  for (const { x = 0, width } of centres) columnWidths.set(x, Math.max(width, columnWidths.get(x) ?? 0));
  const cards = centres.map(({ card, x = 0, y = 0, height }) => {
    const width = columnWidths.get(x) ?? 0;
    return { card, x: x - width / 2, y: top + y - height / 2, width, height };
  });

  const boxes = new Map(cards.map((box) => [box.card.id, box]));
  const links = diagram.links.flatMap((link) => {
    const [from, to] = [boxes.get(link.source.card), boxes.get(link.target.card)];
    if (!from || !to) return [];
    const points: Point[] = graph.edge(keyOf(from.card.id), keyOf(to.card.id))?.points ?? [];
    const lanes = points.slice(1, -1).flatMap(({ x, y }): Lane[] => {
      const width = columnWidths.get(x);
      return width === undefined ? [] : [{ left: x - width / 2, right: x + width / 2, y: top + y }];
    });
    return [{ link, ...route(port(from, link.source.row), lanes, port(to, link.target.row)) }];
  });

  const { width = 0, height = 0 } = graph.graph();
  return { width, height: top + height + MARGIN, cards, links, bands: bandsOver(cards) };
}

function foldsLast(cards: Card[], keyOf: (id: string) => string): { left: string; right: string }[] {
  return cards
    .filter((card) => card.folded)
    .flatMap((fold) =>
      cards
        .filter((card) => card.layer === fold.layer && card !== fold)
        .map((card) => ({ left: keyOf(card.id), right: keyOf(fold.id) })),
    );
}

function addEdges(graph: DagreGraph, { cards, links, staged }: Diagram, keyOf: (id: string) => string): void {
  const layers = [...new Set(cards.map((card) => card.layer))].sort((a, b) => a - b);
  const columns = new Map(cards.map((card) => [card.id, layers.indexOf(card.layer)]));
  const spans = links
    .filter(({ source, target }) => source.card !== target.card)
    .map(({ source, target }) => ({
      from: keyOf(source.card),
      to: keyOf(target.card),
      span: (columns.get(target.card) ?? 0) - (columns.get(source.card) ?? 0),
    }))
    // Not in the order of the links, so that cards keep their order when a column is traced.
    .sort((a, b) => a.span - b.span || compareText(a.from, b.from) || compareText(a.to, b.to));

  let crossings = 0;
  for (const { from, to, span } of spans) {
    if (graph.hasEdge(from, to)) continue;
    crossings += Math.max(0, span - 1);
    if (crossings > CROSSING_BUDGET) break;
    graph.setEdge(from, to, { minlen: staged ? Math.max(1, span) : 1 });
  }
  if (!staged) return;

  // Dagre puts a node with nothing before it as far left as it can; an unseen one holds it at its stage.
  for (const [id, column] of columns) {
    if (column === 0 || graph.inEdges(keyOf(id))?.length) continue;
    graph.setNode(`hold-${keyOf(id)}`, { width: 1, height: 1 });
    graph.setEdge(`hold-${keyOf(id)}`, keyOf(id), { minlen: column });
  }
}

function port(box: Box & { card: Card }, row: string | undefined): Lane {
  const index = box.card.rows.findIndex(({ name }) => name === row);
  const offset = index < 0 ? HEADER_HEIGHT / 2 : rowTop(index) + ROW_HEIGHT / 2;
  return { left: box.x, right: box.x + box.width, y: box.y + offset };
}

function bandsOver(cards: Layout["cards"]): Layout["bands"] {
  const labels = new Map<number, string | undefined>();
  for (const { x, card } of cards) labels.set(x, !labels.has(x) || labels.get(x) === card.band ? card.band : undefined);
  return [...labels].flatMap(([x, label]) => (label ? [{ label, x, y: MARGIN + 12 }] : []));
}
