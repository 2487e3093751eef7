import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Box, Layout } from "../diagram/layout.ts";

/** Below this scale names cannot be read, so a larger graph opens on its start instead of whole. */
const READABLE = 0.72;
const LARGEST_FIT = 1.1;

export interface Focus {
  area: Box;
  heart: Box | undefined;
}

export interface Viewport {
  /** The whole graph, however small that makes it. */
  fit(layout: Layout): void;
  /** As much of the graph as can be read, around the focus. */
  open(layout: Layout, focus: Focus): void;
  zoomBy(factor: number): void;
  /** In the graph's own units. */
  panBy(x: number, y: number): void;
  /** Pans just enough to bring a rectangle of the screen into view. */
  reveal(rectangle: DOMRect, only?: "vertically"): void;
}

export function viewport(canvas: SVGSVGElement, scene: SVGGElement): Viewport {
  // Inside someone else's page the wheel scrolls that page, and zooms only with Ctrl or a pinch.
  const ownsWheel = canvas.getRootNode() === document;
  const selection = select(canvas);
  const behaviour = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.02, 3])
    .clickDistance(4)
    .filter((event: MouseEvent) =>
      event.type === "wheel" ? ownsWheel || event.ctrlKey || event.metaKey : !event.button,
    )
    .on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) =>
      scene.setAttribute("transform", `${transform}`),
    );
  selection.call(behaviour).on("dblclick.zoom", null);

  const fitting = ({ width, height }: Pick<Box, "width" | "height">): number =>
    Math.min(LARGEST_FIT, canvas.clientWidth / width, canvas.clientHeight / height);

  const show = (layout: Layout, scale: number, focus?: Focus): void => {
    if (!(scale > 0)) return;
    const offset = (room: number, start: "x" | "y", size: "width" | "height"): number => {
      const half = room / scale / 2;
      const middleOf = (box: Box): number => box[start] + Math.min(box[size], 2 * half) / 2;
      const within = (middle: number, from: number, length: number): number =>
        length <= 2 * half ? from + length / 2 : Math.min(from + length - half, Math.max(from + half, middle));
      const wanted = focus ? within(middleOf(focus.heart ?? focus.area), focus.area[start], focus.area[size]) : 0;
      return (half - within(wanted, 0, layout[size])) * scale;
    };
    const [x, y] = [offset(canvas.clientWidth, "x", "width"), offset(canvas.clientHeight, "y", "height")];
    behaviour.transform(selection, zoomIdentity.translate(x, y).scale(scale));
  };

  return {
    fit: (layout) => show(layout, fitting(layout)),
    open(layout, focus): void {
      const whole = fitting(layout);
      show(layout, whole >= READABLE ? whole : Math.max(READABLE, Math.min(1, fitting(focus.area))), focus);
    },
    zoomBy: (factor) => behaviour.scaleBy(selection, factor),
    panBy: (x, y) => behaviour.translateBy(selection, x, y),
    reveal({ left, right, top, bottom }, only): void {
      const frame = canvas.getBoundingClientRect();
      const shift = (before: number, after: number): number =>
        (Math.max(0, before + 24) - Math.max(0, after + 24)) / zoomTransform(canvas).k;
      const [x, y] = [shift(frame.left - left, right - frame.right), shift(frame.top - top, bottom - frame.bottom)];
      behaviour.translateBy(selection, only ? 0 : x, y);
    },
  };
}
