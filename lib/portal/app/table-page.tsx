import type { JSX } from "preact";
import { useSource } from "../source/source.ts";
import { useAnswer } from "../source/use-answer.ts";
import { LineageView } from "../views/lineage-view.tsx";
import { Waiting } from "../views/states.tsx";
import { depthFrom, depthText, directionFrom, type Walk } from "../views/walk.ts";
import { go, type Place, usePlace } from "./place.ts";
import { TableAside } from "./table-aside.tsx";

const DEFAULT_DEPTH = 2;

function walkAt({ direction, depth, indirect, column, of, only }: Place, table: string): Walk {
  return {
    table,
    direction: directionFrom(direction) ?? "both",
    depth: depthFrom(depth) ?? DEFAULT_DEPTH,
    indirect: indirect === "1",
    trace: column ? { table: of ?? table, column } : undefined,
    onlyPath: only === "1",
  };
}

function placeOfWalk({ repo, ref }: Place, { table, direction, depth, indirect, trace, onlyPath }: Walk): Place {
  return {
    repo,
    ref,
    view: "table",
    table,
    column: trace?.column,
    of: trace?.table === table ? undefined : trace?.table,
    direction: direction === "both" ? undefined : direction,
    depth: depth === DEFAULT_DEPTH ? undefined : depthText(depth),
    indirect: indirect ? "1" : undefined,
    only: onlyPath ? "1" : undefined,
  };
}

export function TablePage({ table }: { table: string }): JSX.Element {
  const source = useSource();
  const place = usePlace();
  const answer = useAnswer(() => source.table(table), [source, table]);
  const details = answer.latest;
  // A table that was only seen at run time has lineage and no details. The graph says so if it has neither.
  const isUnknown = answer.failure?.status === 404;
  if (answer.failure && !isUnknown) return <Waiting answer={answer} />;

  const walk = walkAt(place, table);
  const onChange = (next: Walk): void => go(placeOfWalk(place, next), next.table === table ? "replace" : "assign");
  const traced = walk.trace && [table, details?.name].includes(walk.trace.table) ? walk.trace.column : undefined;
  const onTrace = (column: string): void =>
    onChange({ ...walk, trace: column === traced ? undefined : { table, column } });
  return (
    <div class="split">
      <aside aria-label="About the table" hidden={isUnknown}>
        {details && <TableAside table={details} traced={traced} onTrace={onTrace} />}
      </aside>
      <LineageView walk={walk} onChange={onChange} />
    </div>
  );
}
