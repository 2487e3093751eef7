import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { GraphPanel } from "../canvas/graph-panel.tsx";
import type { Gesture } from "../diagram/diagram.ts";
import { lineageDiagram, type Opening } from "../diagram/lineage-diagram.ts";
import { count } from "../wording.ts";
import { CardInspector, PathInspector } from "./lineage-inspectors.tsx";
import { FailureNotice, Notice, Waiting } from "./states.tsx";
import { EDGE_LIMIT, useWalks } from "./use-walks.ts";
import type { Walk } from "./walk.ts";
import { WalkControls } from "./walk-controls.tsx";

interface LineageViewProps {
  walk: Walk;
  onChange(walk: Walk): void;
  onChoose?(choice: { table: string; column?: string }): void;
}

/** Give it the table as its `key`: what the user has opened belongs to one table's graph. */
export function LineageView({ walk, onChange, onChoose }: LineageViewProps): JSX.Element {
  const walks = useWalks(walk);
  const { walked, mayHaveMore, deadEnd } = walks;
  const { indirect, onlyPath, trace } = walk;
  const path = trace && walks.path.latest;
  const start = walked?.start?.table ?? walk.table;
  const [openings, setOpenings] = useState<ReadonlyMap<string, Opening>>(new Map());
  const [chosen, setChosen] = useState<string>();
  const diagram = useMemo(
    () => walked && lineageDiagram({ start, walked, path, onlyPath, indirect, openings, chosen, mayHaveMore }),
    [start, walked, path, onlyPath, indirect, openings, chosen, mayHaveMore],
  );
  if (!walked || !diagram) return <Waiting answer={walks.base} />;
  if (trace && onlyPath && !path && !walks.path.failure) return <Waiting answer={walks.path} />;

  const clearTrace = (): void => onChange({ ...walk, trace: undefined, onlyPath: false });
  const onGesture = (gesture: Gesture): void => {
    if (gesture.type === "link") return;
    const { id: table, action, rows } = gesture.card;
    const open = (opening: Opening): void => setOpenings(new Map(openings).set(table, opening));
    if (gesture.type === "action") open(action?.icon === "open" ? "first" : "closed");
    else if (gesture.type === "footer") open("all");
    else if (gesture.type === "hop") walks.hop(table, gesture.side);
    else if (gesture.type === "row") {
      // The table stays open, so that its next column is one click away.
      if (action?.icon === "close" && !openings.has(table)) open("first");
      setChosen(undefined);
      if (rows.some((row) => row.chosen && row.name === gesture.row)) clearTrace();
      else onChange({ ...walk, trace: { table, column: gesture.row } });
      onChoose?.({ table, column: gesture.row });
    } else {
      setChosen(table === chosen ? undefined : table);
      if (gesture.card.shape !== "task") onChoose?.({ table });
    }
  };

  const isAlone = !path && diagram.cards.length === 1 && walks.base.value;
  const notices = (
    <>
      <FailureNotice answer={walks.path} what="The column's path" />
      <FailureNotice answer={walks.hops} what="The next hop" />
      {walks.overflowed && (
        <Notice tone="warning">
          This is only the nearest {count(EDGE_LIMIT, "edge")}. Choose fewer hops, one direction or one column.
        </Notice>
      )}
      {deadEnd && (
        <Notice>
          No table is {deadEnd.direction} of {deadEnd.table}.
        </Notice>
      )}
      {isAlone && (
        <Notice>
          No table is {walk.direction === "both" ? "upstream or downstream" : walk.direction} of this one.
        </Notice>
      )}
    </>
  );
  const inspector =
    chosen && diagram.cards.some(({ id }) => id === chosen) ? (
      <CardInspector
        walked={walked}
        table={chosen}
        onCentre={
          chosen === start ? undefined : () => onChange({ ...walk, table: chosen, trace: undefined, onlyPath: false })
        }
        onClose={() => setChosen(undefined)}
      />
    ) : (
      path && <PathInspector path={path} walk={walk} onChange={onChange} onClose={clearTrace} />
    );
  return (
    <GraphPanel
      diagram={diagram}
      label={`Lineage of ${path?.start ? `${path.start.table}.${path.start.column}` : start}`}
      subject={JSON.stringify([walks.base.latest?.tables.length, path?.start, onlyPath])}
      controls={<WalkControls walk={walk} onChange={onChange} />}
      notices={notices}
      inspector={inspector}
      onGesture={onGesture}
    />
  );
}
