import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Search } from "../../model/explorer.ts";
import { Icon, type IconName } from "../canvas/icons.tsx";
import { TABLE_SHAPES, tableHeading } from "../diagram/table-card.ts";
import { useSource } from "../source/source.ts";
import { useAnswer } from "../source/use-answer.ts";
import { count } from "../wording.ts";
import { go, type Place, taskPlace, usePlace } from "./place.ts";
import { useSettled } from "./use-settled.ts";

const EACH_KIND = 6;

interface Option {
  kind: string;
  icon: IconName;
  title: string;
  caption: string;
  place: Place;
}

function optionsOf({ tables, columns, tasks }: Search, { repo, ref }: Place): Option[] {
  const page = { repo, ref, view: "table" };
  return [
    ...tables.map(({ name, type }) => ({
      ...tableHeading(name, type),
      kind: "table",
      icon: TABLE_SHAPES[type],
      place: { ...page, table: name },
    })),
    ...columns.map(({ table, column }) => ({
      kind: "column",
      icon: "column" as const,
      title: column,
      caption: table,
      place: { ...page, table, column, only: "1" },
    })),
    ...tasks.map((task) => ({
      kind: "task",
      icon: "task" as const,
      title: task.name,
      caption: task.pipeline,
      place: taskPlace(page, task),
    })),
  ];
}

export function SearchBox(): JSX.Element {
  const source = useSource();
  const place = usePlace();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const [hasFocus, setHasFocus] = useState(false);
  const [entered, setEntered] = useState(false);
  const q = useSettled(typed.trim());
  const answer = useAnswer(() => (q ? source.search({ q, limit: EACH_KIND }) : undefined), [source, q]);
  const options = answer.latest ? optionsOf(answer.latest, place) : [];
  const isOpen = hasFocus && typed.trim() !== "" && Boolean(answer.latest ?? answer.failure ?? answer.progress);

  const choose = (option: Option | undefined): void => {
    setEntered(false);
    if (!option) return;
    go(option.place);
    setTyped("");
  };
  // Enter may come before the answer to what was typed, and must not take an older answer's first line.
  const isCurrent = q === typed.trim() && Boolean(answer.value);
  useEffect(() => {
    if (entered && isCurrent) choose(options[active]);
  }, [entered, isCurrent]);

  useEffect(() => {
    const onShortcut = (event: KeyboardEvent): void => {
      const isSlash = event.key === "/" && !(event.target instanceof HTMLInputElement);
      if (!isSlash && !(event.key === "k" && (event.metaKey || event.ctrlKey))) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  useEffect(() => {
    document.getElementById(`result-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const onType = (text: string): void => {
    setTyped(text);
    setActive(0);
    setEntered(false);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (step) setActive((active + step + options.length) % Math.max(1, options.length));
    else if (event.key === "Enter") setEntered(true);
    else if (event.key === "Escape") onType("");
    else return;
    event.preventDefault();
  };

  return (
    <search class="search-box">
      <Icon name="search" />
      <input
        ref={input}
        type="text"
        role="combobox"
        aria-label="Search tables, columns and tasks"
        aria-autocomplete="list"
        aria-controls="results"
        aria-expanded={isOpen}
        aria-activedescendant={isOpen && options[active] ? `result-${active}` : undefined}
        placeholder="Search tables, columns and tasks"
        autocomplete="off"
        spellcheck={false}
        value={typed}
        onInput={(event) => onType(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onFocus={() => setHasFocus(true)}
        onBlur={() => setHasFocus(false)}
      />
      <kbd>/</kbd>
      {isOpen && (
        <div class="results">
          {/* The box keeps the focus and the keys, as a combobox's does. */}
          <div id="results" role="listbox" aria-label="Results" onMouseDown={(event) => event.preventDefault()}>
            {options.map((option, index) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the box handles the keys
              <div
                key={index}
                id={`result-${index}`}
                role="option"
                tabIndex={-1}
                aria-selected={index === active}
                onClick={() => choose(option)}
              >
                <Icon name={option.icon} />
                <span>
                  <strong>{option.title}</strong> <span class="muted unbroken">{option.caption}</span>
                </span>
                <span class="tag">{option.kind}</span>
              </div>
            ))}
          </div>
          <p class="muted" role="status">
            {answer.failure?.message ?? (answer.latest ? summaryOf(answer.latest) : "Still reading this commit.")}
          </p>
        </div>
      )}
    </search>
  );
}

function summaryOf({ totals: { tables, columns, tasks } }: Search): string {
  if (tables + columns + tasks === 0) return "No table, column or task matches.";
  return `${count(tables, "table")}, ${count(columns, "column")} and ${count(tasks, "task")} match.`;
}
