import * as v from "valibot";
import { defined } from "../model/collections.ts";
import { checked } from "../model/options.ts";
import { type DatasetName, pathOfDataset, tableOfDataset } from "./dataset-names.ts";
import { dayOf, type End, type Observation, ObservationSchema, plainColumn, plainTable } from "./observations.ts";

const list = <Item extends v.GenericSchema>(
  item: Item,
): v.NullishSchema<v.ArraySchema<Item, undefined>, () => never[]> => v.nullish(v.array(item), () => []);
const Named = { namespace: v.string(), name: v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty")) };
const Transformation = v.object({ type: v.string(), subtype: v.nullish(v.string()) });
const InputField = v.object({ ...Named, field: v.string(), transformations: list(Transformation) });
// As entries, since a record would drop a column that is called `constructor`.
const Fields = v.pipe(
  v.custom<object>((input) => typeof input === "object" && input !== null, "must be an object"),
  v.transform((fields) => Object.entries(fields)),
  v.array(v.tuple([v.string(), v.object({ inputFields: list(InputField) })])),
);
const Dataset = v.object({
  ...Named,
  facets: v.nullish(
    v.object({
      symlinks: v.nullish(v.object({ identifiers: list(v.object({ ...Named, type: v.string() })) })),
      columnLineage: v.nullish(v.object({ fields: v.nullish(Fields, {}), dataset: list(InputField) })),
    }),
  ),
});
const Linked = { type: v.string(), namespace: v.nullish(v.string(), ""), name: v.nullish(v.string(), "") };
const Lineage = v.object({ entries: list(v.object({ ...Linked, inputs: list(v.object(Linked)) })) });

/** What lineage needs of a run event or a job event. */
export const EventSchema = v.object({
  eventTime: v.pipe(
    v.string(),
    v.check((time) => dayOf(time) !== undefined, "must be a time such as 2026-01-31T09:30:00Z"),
  ),
  run: v.nullish(v.object({ runId: v.string() })),
  job: v.object({ ...Named, facets: v.nullish(v.object({ lineage: v.nullish(Lineage) })) }),
  inputs: list(Dataset),
  outputs: list(Dataset),
});
export type LineageEvent = v.InferOutput<typeof EventSchema>;

const USES = new Map<unknown, Observation["kind"]>([
  ["JOIN", "join"],
  ["GROUP_BY", "group"],
  ["SORT", "sort"],
]);

/** A run may report its inputs as it starts and its outputs as it ends. */
export function withEarlier(event: LineageEvent, earlier: LineageEvent | undefined): LineageEvent {
  const once = (side: "inputs" | "outputs"): LineageEvent["inputs"] => [
    ...new Map(
      [...(earlier?.[side] ?? []), ...event[side]].map((dataset) => [JSON.stringify(dataset), dataset]),
    ).values(),
  ];
  return { ...event, inputs: once("inputs"), outputs: once("outputs") };
}

export function* observationsOfEvent(event: LineageEvent, place: string): Generator<Observation> {
  const { job, eventTime } = event;
  const common = { origin: job.namespace || undefined, job: job.name, lastSeen: dayOf(eventTime) };
  for (const edge of edgesOf(event)) yield checked(ObservationSchema, defined({ ...common, ...edge }), place);
}

function* edgesOf({ job, inputs, outputs }: LineageEvent): Generator<Observation> {
  const keyOf = ({ namespace, name }: DatasetName): string => `${namespace}\0${name}`;
  // Spark names a table by its files, and gives the table's name as a symlink.
  const tables = new Map(
    [...inputs, ...outputs].flatMap((dataset) => {
      const link = dataset.facets?.symlinks?.identifiers.find(({ type }) => type.toUpperCase() === "TABLE");
      return link && pathOfDataset(dataset) !== undefined ? [[keyOf(dataset), link] as const] : [];
    }),
  );
  const end = (dataset: DatasetName, column?: string): End => {
    const link = tables.get(keyOf(dataset));
    const path = link ? undefined : pathOfDataset(dataset);
    const name = plainTable(path ?? tableOfDataset(link ?? dataset), path !== undefined);
    return {
      name,
      ...defined({ type: path === undefined ? undefined : "PATH", column: column && plainColumn(column) }),
    };
  };
  const isDataset = ({ type }: { type: string }): boolean => type === "DATASET";
  const stated = new Map(
    job.facets?.lineage?.entries.filter(isDataset).map((entry) => [keyOf(entry), entry.inputs.filter(isDataset)]),
  );
  const unused = new Map(inputs.map((input) => [keyOf(input), input]));
  for (const output of outputs) {
    const sources = stated.get(keyOf(output)) ?? inputs;
    if (sources.length === 0) yield { target: end(output) };
    for (const source of sources) {
      unused.delete(keyOf(source));
      yield { source: end(source), target: end(output) };
    }
    const { fields = [], dataset = [] } = output.facets?.columnLineage ?? {};
    for (const [column, inputFields] of [
      ...fields.map(([name, field]) => [name, field.inputFields] as const),
      [undefined, dataset] as const,
    ]) {
      for (const input of inputFields) {
        for (const kind of kindsOf(input.transformations, column !== undefined)) {
          const isDirect = kind === undefined || kind === "copy";
          yield { source: end(input, input.field), target: end(output, isDirect ? column : undefined), kind };
        }
      }
    }
  }
  for (const input of unused.values()) yield { source: end(input) };
}

/** A CASE condition and a window's keys are indirect to OpenLineage, but here they are sources of their column. */
function kindsOf(transformations: v.InferOutput<typeof Transformation>[], ofColumn: boolean): Observation["kind"][] {
  if (transformations.length === 0) return [ofColumn ? undefined : "filter"];
  return transformations.map(({ type, subtype }) => {
    if (!ofColumn || (type === "INDIRECT" && (USES.has(subtype) || subtype === "FILTER")))
      return USES.get(subtype) ?? "filter";
    return subtype === "IDENTITY" ? "copy" : undefined;
  });
}
