import type { JSX } from "preact";
import type { LineageQuery } from "../../model/documents.ts";
import { count } from "../wording.ts";

export type Direction = NonNullable<LineageQuery["direction"]>;

/** All that decides which lineage is drawn. The portal keeps it in the URL, and the element takes it from attributes. */
export interface Walk {
  table: string;
  direction: Direction;
  /** Infinity for every hop. */
  depth: number;
  indirect: boolean;
  /** The chosen column, of any table in the graph. Its path has no limit of depth unless it has its own. */
  trace?: { table: string; column: string; depth?: number };
  onlyPath: boolean;
}

const DIRECTION_LABELS = new Map<Direction, string>([
  ["both", "Both ways"],
  ["upstream", "Upstream"],
  ["downstream", "Downstream"],
]);

export function directionFrom(text: string | null | undefined): Direction | undefined {
  return [...DIRECTION_LABELS.keys()].find((direction) => direction === text);
}

export function depthFrom(text: string | null | undefined): number | undefined {
  if (text === "all") return Number.POSITIVE_INFINITY;
  return text && /^[1-9]\d{0,5}$/.test(text) ? Number(text) : undefined;
}

export function depthText(depth: number): string {
  return Number.isFinite(depth) ? String(depth) : "all";
}

export function WalkControls({ walk, onChange }: { walk: Walk; onChange(walk: Walk): void }): JSX.Element {
  const depths = [...new Set([1, 2, 3, 5, Number.POSITIVE_INFINITY, walk.depth])].sort((a, b) => a - b);
  const onDepth = (text: string): void => {
    const depth = depthFrom(text) ?? walk.depth;
    onChange({ ...walk, depth, trace: walk.trace?.depth ? { ...walk.trace, depth } : walk.trace });
  };
  return (
    <>
      <select
        aria-label="Direction"
        value={walk.direction}
        onChange={({ currentTarget }) => onChange({ ...walk, direction: directionFrom(currentTarget.value) ?? "both" })}
      >
        {[...DIRECTION_LABELS].map(([direction, label]) => (
          <option key={direction} value={direction}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Depth"
        hidden={walk.onlyPath && walk.trace && !walk.trace.depth}
        value={depthText(walk.depth)}
        onChange={(event) => onDepth(event.currentTarget.value)}
      >
        {depths.map((depth) => (
          <option key={depth} value={depthText(depth)}>
            {Number.isFinite(depth) ? count(depth, "hop") : "All hops"}
          </option>
        ))}
      </select>
      <label title="Also draw the columns that only filter, join, group or sort">
        <input
          type="checkbox"
          checked={walk.indirect}
          onChange={() => onChange({ ...walk, indirect: !walk.indirect })}
        />
        <span>
          Indirect<span class="wide-only"> edges</span>
        </span>
      </label>
    </>
  );
}
