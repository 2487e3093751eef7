import type { Interpreter } from "./interpreter.ts";
import { type Call, callAt, is, MAX_ITEMS, type Value } from "./values.ts";

/** The project's functions held anywhere in these values. */
function functionsIn(values: Value[]): Value[] {
  const seen = new Set(values);
  for (const value of seen) {
    if (seen.size > MAX_ITEMS) break;
    if (is(value, "list")) for (const item of value.items) seen.add(item.value);
    else if (is(value, "choice")) for (const option of value.options) seen.add(option.value);
    else if (is(value, "dict")) for (const held of value.slots.values()) seen.add(held);
  }
  return [...seen].filter((value) => is(value, "function") || (is(value, "native") && value.runsCode));
}

/**
 * Unknown code may call the functions that it is given, with any arguments: `pool.map(load, names)`. They are run in
 * place, while the variables and views that they use still mean what they did.
 */
export function runCallbacks(run: Interpreter, call: Call, callee: Value | undefined): void {
  const { paths } = run;
  const owner = is(callee, "unknown") ? (callee.attributeOf ?? null) : null;
  for (const callback of functionsIn([owner, ...call.args, ...call.keywords.values()])) {
    paths.perhaps(new Map([[paths.newTest(), 1]]), () =>
      run.call(callback, { ...callAt(call, []), open: true, overrides: paths.newTest() }),
    );
  }
}
