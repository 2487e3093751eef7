import type { Point } from "../diagram/route.ts";

export const ARROWS = new Map<string, Point>([
  ["ArrowLeft", { x: -1, y: 0 }],
  ["ArrowRight", { x: 1, y: 0 }],
  ["ArrowUp", { x: 0, y: -1 }],
  ["ArrowDown", { x: 0, y: 1 }],
]);

/** Where a stop is on the screen. A link is long, so it has a spot on its path. */
export function spotOf(stop: Element): DOMRect {
  return (stop.querySelector(".spot") ?? stop).getBoundingClientRect();
}

function centreOf(stop: Element): Point {
  const { x, y, width, height } = spotOf(stop);
  return { x: x + width / 2, y: y + height / 2 };
}

/** The nearest stop in a direction, preferring one that is in line. */
export function nextStop(canvas: SVGSVGElement, from: Element, heading: Point): SVGElement | undefined {
  const origin = centreOf(from);
  let best: { stop: SVGElement; cost: number } | undefined;
  for (const stop of canvas.querySelectorAll<SVGElement>(".stop")) {
    const { x, y } = centreOf(stop);
    const along = (x - origin.x) * heading.x + (y - origin.y) * heading.y;
    const across = Math.abs((x - origin.x) * heading.y + (y - origin.y) * heading.x);
    // Headings and rows of one card are not quite in line, and neither is beside the other.
    if (along < 1 || (heading.x !== 0 && across > 1 && stop.parentNode === from.parentNode && along < 20)) continue;
    const cost = along + (heading.x === 0 ? 1 : 2) * across;
    if (!best || cost < best.cost) best = { stop, cost };
  }
  return best?.stop;
}
