import { type Calls, functionName } from "../../model/calls.ts";
import { type Input, takenAs } from "./fields.ts";
import { altered } from "./origins.ts";

const COUNTS: ReadonlySet<string> = new Set(["count", "count_big", "count_distinct", "countdistinct"]);

/** The functions whose results lose their inputs' tags. */
export class Masks {
  private readonly names: ReadonlySet<string>;

  constructor(given: readonly string[]) {
    this.names = given.length === 0 ? COUNTS : new Set([...COUNTS, ...given.map(functionName)]);
  }

  /** Marks the inputs from `first` on, if they lie inside a mask. */
  apply(calls: Calls | undefined, inputs: Input[], first: number): void {
    if (!calls) return;
    const isMasked = calls.includes(" ")
      ? calls.split(" ").some((name) => this.names.has(name))
      : this.names.has(calls);
    if (isMasked) for (const input of inputs.splice(first)) inputs.push(masked(input));
  }
}

function masked(input: Input): Input {
  const origins = input.origins.map((origin) => altered(origin, { masked: true, tags: undefined }));
  return takenAs(input, origins, input.use);
}
