import type { Interpreter } from "./interpreter.ts";
import { instantiate } from "./objects.ts";
import { type FunctionSyntax, walk } from "./syntax.ts";
import { type Closure, callAt, type PythonObject, unknown, type Value } from "./values.ts";

function namesIn({ body, name: own }: FunctionSyntax): Set<string> {
  const names = new Set<string>();
  walk(body, (syntax) => {
    if ((syntax.is === "name" || syntax.is === "attribute") && syntax.name !== own) names.add(syntax.name);
  });
  return names;
}

/**
 * Runs the functions of the file that nothing has called, since a job or a framework may. Those that no other mentions
 * go first, so that a helper gets its callers' arguments rather than unknown ones.
 */
export function runUncalled(run: Interpreter, skipped?: (syntax: FunctionSyntax) => boolean): void {
  const instances = new Map<PythonObject, Value>();
  const site = { line: run.line, text: "" };
  const tried = new Set<FunctionSyntax>();
  const isDue = ({ syntax, origin }: Closure): boolean =>
    origin.file === run.file && !run.called.has(syntax) && !tried.has(syntax) && !skipped?.(syntax);
  const selfOf = (owner: PythonObject): Value => {
    const instance = instances.get(owner) ?? instantiate(run, owner, callAt(site, []));
    instances.set(owner, instance);
    return instance;
  };
  for (let due = run.defined.filter(isDue); due.length > 0; due = run.defined.filter(isDue)) {
    run.paths.step(due.length);
    const mentioned = new Set([...new Set(due.map(({ syntax }) => syntax))].flatMap((syntax) => [...namesIn(syntax)]));
    const roots = due.filter(({ syntax }) => !mentioned.has(syntax.name) && syntax.name !== "__init__");
    for (const closure of roots.length > 0 ? roots : due) {
      if (!isDue(closure)) continue;
      const { owner, binding, syntax } = closure;
      tried.add(syntax);
      const self = !owner || binding === "staticmethod" ? [] : [binding === "classmethod" ? owner : selfOf(owner)];
      const rest = syntax.parameters.some((parameter) => parameter.rest === "*") ? [unknown()] : [];
      if (!run.called.has(syntax)) run.apply(closure, [...self, ...rest], site);
    }
  }
}
