import * as v from "valibot";
import { countLineBreaks, snakeCase, tableIn } from "../csv/table.ts";
import { HeadwaterError, messageOf } from "../model/errors.ts";
import { checked } from "../model/options.ts";
import { csvReader } from "../readers/csv.ts";
import { decodeText } from "../readers/decode.ts";
import { merged, type Observation, ObservationSchema } from "./observations.ts";
import { EventSchema, type LineageEvent, observationsOfEvent, withEarlier } from "./read-events.ts";
import { observationOfRow } from "./read-rows.ts";

const REQUIRED = ["source_table_full_name", "target_table_full_name"];
/** What `headwater import` sends to a server, having read the file itself. */
const Batch = v.object({ observations: v.array(ObservationSchema) });

interface Item {
  value: unknown;
  /** Starts an error about it. */
  place: string;
}

/** The distinct edges in an export of Unity Catalog's tables or in OpenLineage events. Throws at the first bad row. */
export async function readObserved(content: Uint8Array | string, file: string): Promise<Observation[]> {
  const text = decodeText(content);
  refuseStrayStart(text, file);
  const found = /^\s*[[{]/.test(text) ? fromJson(jsonItems(text, file)) : await fromCsv(text, file);
  return merged([], found).observations;
}

/** A warning or a log line above JSON would pass for a CSV header. */
function refuseStrayStart(text: string, file: string): void {
  const json = /^[ \t]*(?:\[\s*)?\{\s*"/m.exec(text.slice(0, 100_000));
  const above = text.slice(0, json?.index ?? 0);
  const start = above.search(/\S/);
  if (start < 0 || /^\s*(?:\{|\[\s*(?:[{\]]|$))/.test(above) || /source.?table/i.test(above)) return;
  const [stray, first] = [1 + countLineBreaks(above.slice(0, start)), 1 + countLineBreaks(above)];
  throw new HeadwaterError("invalid", `${file}:${stray}: this is not JSON; remove what comes before line ${first}`);
}

async function fromCsv(text: string, file: string): Promise<Iterable<Observation>> {
  const record = await csvReader.read(text, "generic");
  const { columns, rows, diagnostics } = tableIn(record, REQUIRED);
  const [fault] = diagnostics.toSorted((a, b) => a.line - b.line);
  if (fault) throw new HeadwaterError("invalid", `${file}:${fault.line}: ${fault.message}`);
  // A download that was cut short can end in the middle of a name.
  const [last, before] = [record.rows.at(-1), record.rows.at(-2)];
  if (
    rows.length > 0 &&
    last &&
    before &&
    !text.endsWith("\n") &&
    last.cells.length < Math.min(before.cells.length, columns.length)
  )
    throw new HeadwaterError("invalid", `${file}:${last.line}: the last row is cut short`);
  return rows.map((row) => observationOfRow((column) => cellText(row.get(column)), `${file}:${row.line}`));
}

/** Databricks writes `null` for null, and a cell that looks like a formula is exported with an apostrophe. */
const cellText = (cell: string): string =>
  /^(null|\\N)$/i.test(cell) ? "" : cell.replace(/^'(?=[=+\-@＝＋－＠])/, "");

/** JSON Lines, or one JSON document that is an item or a list of them. */
export function jsonItems(text: string, file: string): Item[] {
  const parse = (json: string, line: number): unknown => {
    try {
      return JSON.parse(json);
    } catch (error) {
      const position = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
      const place = `${file}:${line + countLineBreaks(json.slice(0, position))}`;
      throw new HeadwaterError("invalid", `${place}: this is not JSON: ${messageOf(error)}`);
    }
  };
  const lines = text.split("\n");
  const starts = lines.filter((line) => /^\s*\{.*\}\s*$/s.test(line) || line.startsWith('{"'));
  if (text.trimStart().startsWith("{") && starts[0] === lines.find((line) => line.trim() !== ""))
    return lines.flatMap((line, index) =>
      line.trim() === "" ? [] : { value: parse(line, index + 1), place: `${file}:${index + 1}` },
    );
  const document = parse(text, 1);
  if (!Array.isArray(document)) return [{ value: document, place: file }];
  return document.map((value, index) => ({ value, place: `${file}: item ${index + 1}` }));
}

/** Nothing for a dataset event, which tells of no job. */
export function eventOf({ value, place }: Item): LineageEvent | undefined {
  const isDatasetEvent = typeof value === "object" && value !== null && "dataset" in value && !("job" in value);
  return isDatasetEvent ? undefined : checked(EventSchema, value, place);
}

export function* fromJson(items: readonly Item[]): Generator<Observation> {
  const runs = new Map<string, { event: LineageEvent; place: string }>();
  for (const { value, place } of items) {
    if (typeof value !== "object" || value === null || Array.isArray(value))
      throw new HeadwaterError("invalid", `${place}: expected an object, as a row or an OpenLineage event`);
    if ("observations" in value) yield* checked(Batch, value, place).observations;
    else if (!["job", "dataset", "run", "eventType", "schemaURL"].some((key) => key in value))
      yield rowOf(value, place);
    else {
      const event = eventOf({ value, place });
      if (event?.run) runs.set(event.run.runId, { event: withEarlier(event, runs.get(event.run.runId)?.event), place });
      else if (event) yield* observationsOfEvent(event, place);
    }
  }
  for (const { event, place } of runs.values()) yield* observationsOfEvent(event, place);
}

function rowOf(row: object, place: string): Observation {
  const cells = new Map<string, unknown>(Object.entries(row).map(([key, cell]) => [snakeCase(key), cell]));
  return observationOfRow((column) => {
    const cell = cells.get(column) ?? "";
    if (typeof cell === "string" || Number.isSafeInteger(cell)) return String(cell).trim();
    throw new HeadwaterError("invalid", `${place}: ${column} must be text or null`);
  }, place);
}
