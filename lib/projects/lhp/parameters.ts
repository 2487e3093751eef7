import * as v from "valibot";

const WordBoolean = v.union([v.boolean(), v.picklist(["true", "false"])]);

/** The `parameters` of a template or a blueprint. */
export const ParametersSchema = v.nullish(
  v.array(
    v.object({
      name: v.string(),
      required: v.nullish(
        v.pipe(
          WordBoolean,
          v.transform((flag) => String(flag) === "true"),
        ),
      ),
      default: v.optional(v.unknown()),
    }),
  ),
  [],
);

export type Parameter = v.InferOutput<typeof ParametersSchema>[number];

/** As in LHP, a default does not excuse a required parameter. */
export function missingParameters(declared: Parameter[], given: object): string[] {
  return declared.filter(({ name, required }) => required && !Object.hasOwn(given, name)).map(({ name }) => name);
}

export function withDefaults(declared: Parameter[], given: object): Map<string, unknown> {
  const defaults = declared.flatMap(({ name, default: value }) =>
    value === undefined ? [] : [[name, value] as const],
  );
  return new Map([...defaults, ...Object.entries(given)]);
}
