import * as v from "valibot";
import { unknownName } from "../../model/errors.ts";
import { entryOf, isMapping, type Mapping, mappingOf, merged, textOf, textsOf, without } from "../../yaml/mapping.ts";
import { type ProjectFiles, type Site, siteAt } from "./files.ts";

const PresetSchema = v.object({ name: v.string(), extends: v.nullish(v.string()), defaults: v.nullish(v.object({})) });
const SUFFIXES = ["schema_suffix", "database_suffix"];
const NAMING = ["catalog", "schema", "database", "table"];

/** Gives the `defaults` of a list of presets: a child's over its parent's, and a later one's over an earlier one's. */
export function presetReader(files: ProjectFiles): (names: string[], user: Site) => Mapping {
  const presets = new Map<string, Site>();
  for (const path of files.paths.filter((path) => /^presets\/[^/]+\.yaml$/.test(path))) {
    const [site] = files.documents(files.root + path);
    const preset = site && files.checked(PresetSchema, site);
    if (site && preset) presets.set(preset.name, site);
  }
  const ancestry = (first: string, user: Site): Mapping[] => {
    const chain = new Map<string, Mapping>();
    let mention = siteAt(user, "presets");
    for (let name: string | undefined = first; name !== undefined; name = textOf(mention.value)) {
      const site = presets.get(name);
      if (!site) files.error("LHP-ACT-001", unknownName("preset", name, presets.keys()), mention);
      if (chain.has(name)) {
        files.error("LHP-DEP-022", `presets extend each other: ${[...chain.keys(), name].join(" -> ")}`, mention);
      }
      if (!site || chain.has(name)) break;
      chain.set(name, mappingOf(mappingOf(site.value).defaults));
      mention = siteAt(site, "extends");
    }
    return [...chain.values()].reverse();
  };
  const known = new Map<string, Mapping>();
  return (names, user) => {
    const key = names.join("\n");
    const defaults = known.get(key) ?? names.flatMap((name) => ancestry(name, user)).reduce(inherit, {});
    // A list with an unknown name is read again, so that each flowgroup with it is told.
    if (names.every((name) => presets.has(name))) known.set(key, defaults);
    return defaults;
  };
}

function inherit(parent: Mapping, child: Mapping): Mapping {
  const names = new Set([...textsOf(parent.operational_metadata), ...textsOf(child.operational_metadata)]);
  return { ...merged(parent, child), operational_metadata: [...names] };
}

/** The action's `source` or `write_target`, with the defaults that each of `layers` has for its type. */
function defaultsFor(
  action: Mapping,
  layers: Mapping[],
): { key: string; own: Mapping; defaults: Mapping[] } | undefined {
  if (!layers.length || (action.type !== "load" && action.type !== "write")) return undefined;
  const key = action.type === "load" ? "source" : "write_target";
  const own = action[key];
  if (!isMapping(own)) return undefined;
  const type = textOf(own.type) ?? "";
  const section = action.type === "load" ? "load_actions" : "write_actions";
  const defaults = layers.map((layer) => entryOf(mappingOf(layer[section]), type)).filter(isMapping);
  return defaults.length ? { key, own, defaults } : undefined;
}

/** `layers` are the template's presets, then the flowgroup's. */
export function withPresets(action: Mapping, layers: Mapping[], presetsWin: boolean): Mapping {
  const found = defaultsFor(action, layers);
  if (!found) return action;
  const { key, own, defaults } = found;
  if (presetsWin) return { ...action, [key]: defaults.reduce((at, layer) => suffixed(merged(at, layer), layer), own) };
  const base = defaults.reduce(merged);
  // An action's own `database` names its catalog and schema, which the presets' would otherwise hide.
  const under = textOf(own.database)?.includes(".") ? without(base, "catalog", "schema") : base;
  return { ...action, [key]: defaults.reduce(suffixed, merged(under, own)) };
}

/** Whether it could matter to a table's name which side wins. */
export function presetsMayRename(action: Mapping, layers: Mapping[]): boolean {
  const names = (layer: Mapping): boolean =>
    NAMING.some((key) => key in layer) || "tableName" in mappingOf(layer.options);
  return defaultsFor(action, layers)?.defaults.some(names) ?? false;
}

function suffixed(target: Mapping, layer: Mapping): Mapping {
  const suffix = textOf(layer.schema_suffix ?? layer.database_suffix);
  if (suffix === undefined) return target;
  const key = textOf(target.schema) === undefined ? "database" : "schema";
  const name = textOf(target[key]);
  return name === undefined ? target : { ...without(target, ...SUFFIXES), [key]: name + suffix };
}
