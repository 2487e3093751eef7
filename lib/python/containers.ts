import { beyond, both, type Paths } from "./paths.ts";
import {
  ALWAYS,
  type Call,
  type Dict,
  entriesOf,
  is,
  isPrimitive,
  isText,
  type List,
  MAX_ITEMS,
  type Possible,
  type Single,
  unknown,
  type Value,
} from "./values.ts";

function slotOf(key: Value | undefined): string | undefined {
  return isPrimitive(key) && (typeof key !== "string" || isText(key)) ? JSON.stringify(key) : undefined;
}

/** What a loop over this value would visit. */
export function iterated(paths: Paths, value: Value | undefined): List {
  if (is(value, "list")) return paths.listOf(paths.itemsOf(value), value.open);
  if (is(value, "dict"))
    return paths.list(
      entriesOf(value).map(([key]) => key),
      value.open,
    );
  if (isText(value)) return paths.list([...value]);
  if (!is(value, "choice")) return paths.list([unknown(value)], true);
  const lists = paths.optionsOf(value).map(({ value: option, when }) => ({ list: iterated(paths, option), when }));
  return paths.listOf(
    lists.flatMap(({ list, when }) => list.items.map((item) => ({ value: item.value, when: both(when, item.when) }))),
    lists.some(({ list }) => list.open),
  );
}

export function extend(paths: Paths, list: List, more: Value | undefined): void {
  const { items, open } = iterated(paths, more);
  for (const { value, when } of items) paths.append(list, value, when);
  list.open ||= open;
}

function anyOf(paths: Paths, values: Value[], open: boolean | undefined): Value {
  const test = paths.newTest();
  const all = open ? [...values, unknown()] : values;
  return paths.choose(all.map((value, way): Possible => ({ value, when: new Map([[test, way]]) })));
}

/** An unknown key or position could give any item. */
export function itemAt(paths: Paths, container: Single, key: Single, missing: Value = unknown()): Value {
  if (is(container, "dict")) {
    const slot = slotOf(key);
    if (slot === undefined) {
      const test = is(key, "unknown") && key.key ? `${key.key} in ${[...container.slots.keys()]}` : paths.newTest();
      const values = [...container.slots.values(), ...(container.open ? [unknown()] : [])];
      if (!is(missing, "unknown")) values.push(missing);
      return paths.choose(values.map((value, way) => ({ value, when: new Map([[test, way]]) })));
    }
    const found = container.slots.get(slot);
    return found !== undefined ? found : container.open ? unknown() : missing;
  }
  if (isText(container) && typeof key === "number") return container.at(key) ?? missing;
  if (!is(container, "list")) return unknown(container);
  const found = typeof key === "number" ? paths.exactly(container)?.at(key) : undefined;
  if (found !== undefined) return found;
  const values = paths.itemsOf(container).map(({ value }) => value);
  return anyOf(paths, values, container.open);
}

export function setItem(paths: Paths, container: Single, key: Value, value: Value): void {
  if (is(container, "list")) {
    const item = typeof key === "number" && isCertain(paths, container) ? container.items.at(key) : undefined;
    if (item) container.items = container.items.map((old) => (old === item ? { value, when: ALWAYS } : old));
    else forget(container);
  } else if (is(container, "dict")) {
    const slot = slotOf(key);
    if (slot === undefined || container.slots.size >= MAX_ITEMS) container.open = true;
    else paths.set(container.slots, slot, value);
  }
}

export function removeItem(paths: Paths, container: Single, key: Value): void {
  if (is(container, "list")) forget(container);
  else if (is(container, "dict") && paths.assumed.size === 0) container.slots.delete(slotOf(key) ?? "");
}

export function update(paths: Paths, dict: Dict, more: Value | undefined): void {
  if (more === undefined) return;
  if (is(more, "dict")) {
    paths.step(more.slots.size);
    for (const [key, value] of entriesOf(more)) setItem(paths, dict, key, value);
    dict.open ||= more.open;
    return;
  }
  const pairs = paths.exactly(more)?.map((pair) => paths.exactly(pair));
  for (const [key = unknown(), value = null] of (pairs ?? [undefined]).map((pair) => pair ?? []))
    setItem(paths, dict, key, value);
  // What could not be read may have replaced any entry.
  if (!pairs) for (const slot of dict.slots.keys()) paths.set(dict.slots, slot, unknown());
}

export function sliced(paths: Paths, container: Single, bounds: Single[]): Value {
  const [start = null, end = null, stride = null] = bounds;
  const isBound = (bound: Single): bound is number | null => bound === null || typeof bound === "number";
  if (!isBound(start) || !isBound(end) || stride !== null) return unknown(container);
  if (isText(container)) return container.slice(start ?? 0, end ?? undefined);
  const items = paths.exactly(container);
  return items ? paths.list(items.slice(start ?? 0, end ?? undefined)) : unknown(container);
}

function isCertain(paths: Paths, list: List): boolean {
  return beyond(paths.assumed, list.born).size === 0 && paths.exactly(list)?.length === list.items.length;
}

function forget(list: List): void {
  list.items = [{ value: unknown(list), when: ALWAYS }];
  list.open = true;
}

export function listMethod(paths: Paths, list: List, method: string, { args }: Call): Value {
  const [first = null, second = null] = args;
  if (method === "append" || method === "add") paths.append(list, first);
  else if (method === "extend" || method === "update") extend(paths, list, first);
  else if (method === "copy") return iterated(paths, list);
  else if (!/^(insert|remove|discard|pop|reverse|sort|clear)$/.test(method)) return unknown(list);
  else if (!isCertain(paths, list)) forget(list);
  else if (method === "insert" && typeof first === "number")
    list.items.splice(first, 0, { value: second, when: ALWAYS });
  else if (method === "reverse") list.items.reverse();
  else if (method === "pop" && !is(first, "unknown"))
    return list.items.splice(typeof first === "number" ? first : -1, 1)[0]?.value ?? null;
  else if (/^(remove|discard)$/.test(method) && isText(first))
    list.items = list.items.filter(({ value }) => value !== first);
  else if (method === "sort" && list.items.every(({ value }) => isText(value)))
    list.items.sort((a, b) => (String(a.value) < String(b.value) ? -1 : 1));
  else forget(list);
  return method === "pop" ? unknown(list) : null;
}

export function dictMethod(paths: Paths, dict: Dict, method: string, call: Call): Value {
  const [key = null, fallback = null] = call.args as Single[];
  switch (method) {
    case "get":
      return itemAt(paths, dict, key, fallback);
    case "pop": {
      const value = itemAt(paths, dict, key, fallback);
      removeItem(paths, dict, key);
      return value;
    }
    case "setdefault": {
      const value = itemAt(paths, dict, key, fallback);
      setItem(paths, dict, key, value);
      return value;
    }
    case "keys":
      return iterated(paths, dict);
    case "values":
      return paths.list([...dict.slots.values()], dict.open);
    case "items":
      return paths.list(
        entriesOf(dict).map((entry) => paths.list(entry)),
        dict.open,
      );
    case "copy":
      paths.step(dict.slots.size >> 3);
      return { ...dict, slots: new Map(dict.slots) };
    case "update":
      update(paths, dict, call.args[0]);
      for (const [name, value] of call.keywords) setItem(paths, dict, name, value);
      return null;
    default:
      return unknown(dict);
  }
}
