import type { Interpreter } from "./interpreter.ts";
import { type Call, callable, entriesOf, is, type Native, resultOf, unknown, type Value } from "./values.ts";

/** Threads and pools, whose work is followed as if it ran in place. */
export function threading(run: Interpreter, path: string): Value | undefined {
  if (/^threading\.Thread$/.test(path)) return callable((call) => thread(run, call));
  return /^(concurrent\.futures\.ThreadPoolExecutor|multiprocessing\.(pool\.ThreadPool|dummy\.Pool))$/.test(path)
    ? callable(() => pool(run))
    : undefined;
}

function thread(run: Interpreter, call: Call): Value {
  const [target = null, args, named] = ["target", "args", "kwargs"].map((name) => call.keywords.get(name));
  const keywords = new Map(is(named, "dict") ? entriesOf(named).map(([key, value]) => [String(key), value]) : []);
  run.apply(target, run.paths.exactly(args ?? null) ?? [], call, keywords);
  return unknown();
}

function pool(run: Interpreter): Native {
  const itemsOf = (value: Value = null): Value[] => run.paths.exactly(value) ?? [unknown(value)];
  const invoke = (name: string, call: Call): Value => {
    const [work = null, ...rest] = call.args;
    if (name === "submit") {
      const result = run.apply(work, rest, call, call.keywords);
      return { kind: "native", attribute: (member) => callable(() => (member === "result" ? result : unknown())) };
    }
    if (!/^(map|starmap|imap|imap_unordered)$/.test(name)) return resultOf(call);
    const [items = [], ...others] = rest.map((list) => itemsOf(list));
    const argumentsFor = (item: Value, index: number): Value[] =>
      name === "starmap" ? itemsOf(item) : [item, ...others.map((list) => list[index] ?? unknown())];
    return run.paths.list(items.map((item, index) => run.apply(work, argumentsFor(item, index), call)));
  };
  return { kind: "native", attribute: (name) => callable((call) => invoke(name, call)) };
}
