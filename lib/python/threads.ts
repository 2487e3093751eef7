import { iterated } from "./containers.ts";
import type { Interpreter } from "./interpreter.ts";
import { argument, type Call, callable, is, keywordsOf, type Native, unknown, type Value } from "./values.ts";

const POOLS = [
  "concurrent.futures.ThreadPoolExecutor",
  "multiprocessing.pool.ThreadPool",
  "multiprocessing.dummy.Pool",
];

/** Threads and pools, whose work is followed as if it ran in place. */
export function threading(run: Interpreter, path: string): Value | undefined {
  if (path === "threading.Thread") return callable((call) => thread(run, call));
  return POOLS.includes(path) ? callable(() => pool(run)) : undefined;
}

function thread(run: Interpreter, call: Call): Value {
  const args = run.paths.exactly(argument(call, 3, "args") ?? run.paths.list([]));
  const named = argument(call, 4, "kwargs") ?? null;
  const open = !args || (named !== null && (!is(named, "dict") || named.open));
  run.apply(argument(call, 1, "target") ?? null, args ?? [], call, keywordsOf(named), open);
  return unknown();
}

function pool(run: Interpreter): Native {
  const { paths } = run;
  const itemsOf = (value: Value): Value[] => paths.exactly(iterated(paths, value)) ?? [unknown(value)];
  const invoke = (name: string, call: Call): Value => {
    const [work = null, ...rest] = call.args;
    if (name === "submit") {
      const result = run.apply(work, rest, call, call.keywords, call.open);
      return { kind: "native", attribute: (member) => callable(() => (member === "result" ? result : unknown())) };
    }
    if (!/^(map|starmap|imap|imap_unordered)$/.test(name) || rest.length === 0) return run.callUnknown(call);
    // After its one list, `multiprocessing` takes a chunk size.
    const [items = [], ...others] = rest.filter((list) => typeof list !== "number").map(itemsOf);
    const resultFor = (item: Value, index: number): Value => {
      const args = name === "starmap" ? paths.exactly(item) : [item, ...others.map((list) => list[index] ?? unknown())];
      return run.apply(work, args ?? [], call, undefined, !args);
    };
    return paths.list(items.map(resultFor));
  };
  return { kind: "native", attribute: (name) => callable((call) => invoke(name, call)) };
}
