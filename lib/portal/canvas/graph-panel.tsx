import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Diagram, type Gesture, LINK_STYLES, MARKS } from "../diagram/diagram.ts";
import { fold } from "../diagram/fold.ts";
import { AnswerList } from "./answer-list.tsx";
import { Canvas, type CanvasHandle } from "./canvas.tsx";
import { MARK_SIGNS } from "./card-shape.tsx";
import { ExportMenu } from "./export-menu.tsx";
import { IconButton } from "./icons.tsx";
import { Facts, FoldInspector, Inspector } from "./inspector.tsx";
import { LinkSample } from "./link-shape.tsx";

interface GraphPanelProps {
  diagram: Diagram;
  /** Names the graph for a screen reader, and its exported files. */
  label: string;
  subject: string;
  controls?: ComponentChildren;
  notices?: ComponentChildren;
  /** Shown unless an edge or a fold is chosen. */
  inspector?: ComponentChildren;
  onGesture(gesture: Gesture): void;
}

/** A diagram with all that every graph has: folds, the list view, edge details, a legend, zoom and export. */
export function GraphPanel(props: GraphPanelProps): JSX.Element {
  const { diagram, label, subject } = props;
  const [asList, setAsList] = useState(false);
  const [revealed, setRevealed] = useState<ReadonlySet<string>>(new Set());
  const [chosen, setChosen] = useState<string>();
  useEffect(() => setChosen(undefined), [subject]);
  const handle = useRef<CanvasHandle>(null);
  const panel = useRef<HTMLDivElement>(null);
  const capacity = useCapacity(panel);
  const folded = useMemo(() => fold(diagram, revealed, capacity), [diagram, revealed, capacity]);
  const link = folded.links.find(({ id }) => id === chosen);
  const hidden = folded.cards.find(({ id }) => id === chosen)?.folded;
  const close = (): void => setChosen(undefined);

  const onGesture = (gesture: Gesture): void => {
    if (gesture.type === "link") setChosen(gesture.link.id);
    else if (gesture.card.folded) setChosen(gesture.card.id);
    else {
      close();
      props.onGesture(gesture);
    }
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Escape bubbles up from the controls inside
    <div ref={panel} class="graph-panel" onKeyDown={(event) => event.key === "Escape" && close()}>
      <div class="toolbar">
        <div class="controls">{props.controls}</div>
        <IconButton icon="list" label="List view" pressed={asList} onClick={() => setAsList(!asList)} />
        <ExportMenu name={label} facts={diagram.facts} drawing={asList ? undefined : () => handle.current} />
      </div>
      {props.notices}
      {asList ? (
        <AnswerList diagram={diagram} label={label} onGesture={onGesture} />
      ) : (
        <>
          <Canvas
            diagram={folded}
            label={label}
            subject={subject}
            chosenLink={chosen}
            handle={handle}
            onGesture={onGesture}
          />
          <div class="toolbar foot">
            <Legend diagram={folded} />
            <IconButton icon="minus" label="Zoom out" onClick={() => handle.current?.zoom(-1)} />
            <IconButton icon="plus" label="Zoom in" onClick={() => handle.current?.zoom(1)} />
            <IconButton icon="fit" label="Fit the whole graph" onClick={() => handle.current?.fit()} />
          </div>
        </>
      )}
      {link && (
        <Inspector key={link.id} title="Edge" onClose={close}>
          <Facts facts={link.facts} />
        </Inspector>
      )}
      {hidden && (
        <FoldInspector
          key={chosen}
          cards={hidden}
          onReveal={(cards) => setRevealed(new Set([...revealed, ...cards.map(({ id }) => id)]))}
          onClose={close}
        />
      )}
      {!link && !hidden && props.inspector}
    </div>
  );
}

/** How many cards one above another can be read in a panel: fewer in a small embed than on a whole page. */
function useCapacity(panel: RefObject<HTMLElement | null>): number {
  const [isLow, setLow] = useState(false);
  useLayoutEffect(() => {
    const measure = (): void => setLow((panel.current?.clientHeight ?? 0) < 640);
    const observer = new ResizeObserver(measure);
    if (panel.current) observer.observe(panel.current);
    measure();
    return () => observer.disconnect();
  }, [panel]);
  return isLow ? 10 : 16;
}

/** Explains only what is on the canvas. */
function Legend({ diagram: { cards, links } }: { diagram: Diagram }): JSX.Element {
  const marks = new Set(cards.flatMap((card) => [card.mark, ...card.rows.map((row) => row.mark)]));
  const warnings = new Set(cards.flatMap((card) => card.warning ?? []));
  return (
    <ul class="legend plain" aria-label="Legend">
      {LINK_STYLES.filter((style) => links.some((link) => link.style === style)).map((style) => (
        <li key={style}>
          <LinkSample style={style} /> {style}
        </li>
      ))}
      {cards.some((card) => card.external) && (
        <li>
          <span class="swatch" /> external
        </li>
      )}
      {MARKS.filter((mark) => marks.has(mark)).map((mark) => (
        <li key={mark}>
          <span class={`dot ${mark}`}>{MARK_SIGNS[mark]}</span> {mark}
        </li>
      ))}
      {[...warnings].map((warning) => (
        <li key={warning}>
          <span class="dot changed">!</span> {warning}
        </li>
      ))}
    </ul>
  );
}
