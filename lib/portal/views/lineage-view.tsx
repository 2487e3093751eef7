import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Lineage } from "../../model/documents.ts";
import { GraphPanel } from "../canvas/graph-panel.tsx";
import { Facts, Inspector } from "../canvas/inspector.tsx";
import type { Gesture } from "../diagram/diagram.ts";
import { lineageDiagram, type Opening } from "../diagram/lineage-diagram.ts";
import { edgesOf } from "../diagram/lineage-edges.ts";
import { TABLE_WORDS } from "../diagram/table-card.ts";
import { capitalised, count } from "../wording.ts";
import { Notice, Waiting, WaitingNotice } from "./states.tsx";
import { UntracedList } from "./untraced-list.tsx";
import { EDGE_LIMIT, useWalks } from "./use-walks.ts";
import { type Walk, WalkControls } from "./walk-controls.tsx";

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
      <WaitingNotice answer={walks.path} what="The column's path" />
      <WaitingNotice answer={walks.hops} what="The next hop" />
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

interface CardInspectorProps {
  walked: Lineage;
  table: string;
  onCentre: (() => void) | undefined;
  onClose(): void;
}

function CardInspector({ walked, table, onCentre, onClose }: CardInspectorProps): JSX.Element {
  const node = walked.nodes.find(({ name }) => name === table);
  if (!node) {
    const reads = edgesOf(walked).flatMap(({ target, fact }) => (target.card === table ? fact : []));
    return (
      <Inspector title={reads[0]?.task ?? ""} onClose={onClose}>
        <Facts facts={reads} />
      </Inspector>
    );
  }
  const writers = new Set(walked.tables.filter(({ target }) => target === table).map(({ task }) => task));
  const summary = [
    capitalised(`${node.external ? "external " : ""}${TABLE_WORDS[node.type]}`),
    count(node.columns.length, node.partial ? "known column" : "column"),
    node.owner && `owned by ${node.owner}`,
    node.location,
  ];
  const actions = onCentre && (
    <button type="button" onClick={onCentre}>
      Open this table
    </button>
  );
  return (
    <Inspector title={table} actions={actions} onClose={onClose}>
      <p class="muted">{summary.filter(Boolean).join(" · ")}</p>
      <UntracedList untraced={walked.untraced.filter(({ task }) => writers.has(task))} />
    </Inspector>
  );
}

interface PathInspectorProps extends Pick<LineageViewProps, "walk" | "onChange"> {
  path: Lineage;
  onClose(): void;
}

function PathInspector({ path, walk, onChange, onClose }: PathInspectorProps): JSX.Element {
  const { table, column } = path.start ?? {};
  const steps = edgesOf({ ...path, tables: [], indirect: [] })
    .filter(({ target }) => target.card === table && (target.row === column || target.row === "*"))
    .map(({ fact }) => fact);
  const actions = (
    <label>
      <input type="checkbox" checked={walk.onlyPath} onChange={() => onChange({ ...walk, onlyPath: !walk.onlyPath })} />
      Only this path
    </label>
  );
  const hasMore = steps.length > 0 || path.columns.length === 0 || path.untraced.length > 0;
  return (
    <Inspector key={`${table}.${column}`} title={`${table}.${column}`} actions={actions} onClose={onClose}>
      {hasMore && (
        <>
          {path.columns.length === 0 && <p class="muted">No column was traced to or from this one.</p>}
          <Facts facts={steps} />
          <UntracedList untraced={path.untraced} />
        </>
      )}
    </Inspector>
  );
}
