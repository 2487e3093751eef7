import * as v from "valibot";

export function wholeNumber(least: number, most?: number): v.GenericSchema<number> {
  return most === undefined
    ? v.pipe(v.number(), v.integer(), v.minValue(least))
    : v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
}
