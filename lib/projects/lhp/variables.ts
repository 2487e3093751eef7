import { unknownName } from "../../model/errors.ts";
import { type Mapping, mappingOf, rewritten, textOf, without } from "../../yaml/mapping.ts";
import type { Draft } from "./discovery.ts";
import { type ProjectFiles, siteAt } from "./files.ts";
import { settled, substituted } from "./placeholders.ts";

const VARIABLE = /%\{(\w+)\}/g;

/** The first layer: `%{name}`, from a blueprint's parameters and the flowgroup's `variables`. */
export function withVariables(files: ProjectFiles, { fields, site, instance }: Draft): Mapping {
  if (!fields.variables && !instance) return fields;
  const declared = new Map(instance?.variables);
  for (const [name, value] of Object.entries(mappingOf(fields.variables))) {
    const text = value === "" ? value : textOf(value);
    if (text !== undefined) declared.set(name, text);
    else files.error("LHP-GEN-902", `variable ${name} must be a string; quote it`, siteAt(site, "variables", name));
  }
  if (!declared.size) return fields;
  const values = settled(declared, VARIABLE);
  const resolved = rewritten(without(fields, "variables"), (text, path) => {
    if (!text.includes("%{")) return text;
    const result = substituted(text, values, VARIABLE);
    for (const [, name = ""] of result.matchAll(VARIABLE)) {
      const cause = values.has(name)
        ? `variable "${name}" is defined in terms of itself`
        : unknownName("variable", name, values.keys());
      files.error("LHP-CFG-011", instance ? `${cause} (for ${instance.site.file})` : cause, siteAt(site, ...path));
    }
    return result;
  });
  return mappingOf(resolved);
}
