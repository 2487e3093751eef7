import { groupBy } from "../../model/collections.ts";
import type { Point } from "./route.ts";

export const CARD_GAP = 10;
export const LINK_GAP = 5;
/** A drawing that is taller than this does not fit a screen at a readable size. */
const TALL = 1100;

/**
 * Dagre keeps edges level at any cost in height, which scatters a deep graph over many screens. This closes the gaps in
 * each column instead, where that saves much. It moves the points that it is given, and returns the new height.
 */
export function restack(cards: (Point & { height: number })[], waypoints: Point[], height: number): number {
  const xs = new Set(cards.map(({ x }) => x));
  const slots = [
    ...cards.map((point) => ({ point, room: point.height + CARD_GAP })),
    ...waypoints.filter(({ x }) => xs.has(x)).map((point) => ({ point, room: LINK_GAP })),
  ];
  const columns = [...groupBy(slots, ({ point }) => point.x).values()];
  const heightOf = (column: typeof slots): number => column.reduce((sum, { room }) => sum + room, 0);
  const tallest = Math.max(...columns.map(heightOf));
  if (height < TALL || height < 1.25 * tallest) return height;

  for (const column of columns) {
    let y = (tallest - heightOf(column)) / 2;
    for (const { point, room } of column.sort((a, b) => a.point.y - b.point.y)) {
      point.y = y + room / 2;
      y += room;
    }
  }
  return tallest;
}
