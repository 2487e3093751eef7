import { dictMethod, listMethod } from "./containers.ts";
import type { Interpreter } from "./interpreter.ts";
import { stringMethod } from "./strings.ts";
import {
  type Call,
  callable,
  is,
  isPrimitive,
  type PythonObject,
  type Single,
  type Site,
  unknown,
  type Value,
} from "./values.ts";

/** An object and its classes, nearest first. */
function ancestry(object: PythonObject): PythonObject[] {
  const found = new Set([object]);
  for (const { bases } of found) for (const base of bases) if (is(base, "object")) found.add(base);
  return [...found];
}

function inherited(object: PythonObject, name: string): Value | undefined {
  return ancestry(object)
    .find(({ slots }) => slots.has(name))
    ?.slots.get(name);
}

/** An attribute of `object`, with a method bound to `self`; the two differ under `super()`. */
export function memberOf(run: Interpreter, object: PythonObject, self: Value, name: string, site: Site): Value {
  const member = inherited(object, name);
  if (member === undefined && object.module) {
    const path = `${object.module.path}.${name}`;
    const inner = run.library.imported(path, object.module.from);
    return inner === undefined ? (run.library.named(name) ?? { ...unknown(), path }) : inner;
  }
  if (member === undefined) return run.library.named(name) ?? unknown();
  if (is(member, "unknown")) return run.library.named(name) ?? member;
  if (!is(member, "function") || !member.owner || member.binding === "staticmethod") return member;
  const onClass = is(self, "object") && self.fields !== undefined;
  if (member.binding === "classmethod") return { ...member, self: onClass ? self : (object.bases[0] ?? self) };
  if (onClass) return member;
  return member.binding === "property" ? run.apply(member, [self], site) : { ...member, self };
}

export function attributeOf(run: Interpreter, owner: Single, name: string, site: Site): Value {
  const { paths, library } = run;
  if (typeof owner === "string") return callable((call) => methodOfString(run, owner, name, call));
  if (isPrimitive(owner)) return unknown();
  switch (owner.kind) {
    case "list":
      return callable((call) => listMethod(paths, owner, name, call));
    case "dict":
      return callable((call) => dictMethod(paths, owner, name, call));
    case "object":
      return memberOf(run, owner, owner, name, site);
    case "function":
      return name === "__name__" ? owner.syntax.name : { ...unknown(), attributeOf: owner };
    case "native": {
      const found = owner.attribute?.(name, site);
      return found === undefined ? unknown(owner) : found;
    }
    default:
      if (owner.path) return run.imported(`${owner.path}.${name}`);
      return (
        library.named(name) ??
        library.attributeOfUnknown(owner, name, site) ?? { ...unknown(owner), unreadIn: owner.unreadIn }
      );
  }
}

function methodOfString(run: Interpreter, text: string, method: string, call: Call): Value {
  const result = stringMethod(run.paths, text, method, call);
  if (typeof result === "string") run.derived(result, text);
  return result;
}

export function instantiate(run: Interpreter, type: PythonObject, call: Call): PythonObject {
  const instance: PythonObject = { kind: "object", slots: new Map(), bases: [type] };
  if (inherited(type, "__init__") !== undefined) {
    run.call(memberOf(run, instance, instance, "__init__", call), call);
    return instance;
  }
  const fields = new Set(ancestry(type).reduceRight((all: string[], base) => all.concat(base.fields ?? []), []));
  for (const [at, field] of [...fields].entries()) {
    const value = call.args[at];
    if (value !== undefined) instance.slots.set(field, value);
  }
  for (const [name, value] of call.keywords) instance.slots.set(name, value);
  return instance;
}
