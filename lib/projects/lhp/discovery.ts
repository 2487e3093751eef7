import { isMapping, type Mapping, mappingOf } from "../../yaml/mapping.ts";
import { expandInstances, isBlueprint, isInstance } from "./blueprints.ts";
import { type ProjectFiles, type Site, siteAt, startOf } from "./files.ts";
import type { Settings } from "./settings.ts";

/** A flowgroup before any layer is applied. */
export interface Draft {
  fields: Mapping;
  site: Site;
  /** For a blueprint's flowgroup: the blueprint's name, the instance, and its parameters as variables. */
  instance?: { blueprint: string; site: Site; variables: Map<string, string> };
}

const INHERITED = ["pipeline", "use_template", "presets", "operational_metadata", "job_name"];

/** Every flowgroup, in discovery order, but for those of the files that are `done`. */
export function discover(files: ProjectFiles, settings: Settings, done?: ReadonlyMap<string, unknown>): Draft[] {
  const drafts: Draft[] = [];
  const blueprints: Site[] = [];
  const instances: Site[] = [];
  for (const path of files.paths) {
    const file = files.root + path;
    if (done?.has(file) || !/\.ya?ml$/.test(path)) continue;
    files.turn = file;
    const first = files.yaml(file)?.documents.find(({ value }) => value !== null)?.value;
    if (isInstance(first)) {
      if (settings.isInstanceFile(path)) instances.push(...files.documents(file));
    } else if (settings.isBlueprintFile(path) && (isBlueprint(first) || !settings.isFlowgroupFile(path))) {
      blueprints.push(...files.documents(file));
    } else if (settings.isFlowgroupFile(path)) {
      for (const draft of draftsIn(files, file)) drafts.push(draft);
    }
  }
  files.turn = undefined;
  return drafts.concat(expandInstances(files, blueprints, instances));
}

function draftsIn(files: ProjectFiles, file: string): Draft[] {
  const documents = files.documents(file);
  if (!documents.length && files.yaml(file)?.diagnostics.length === 0) {
    files.error("LHP-CFG-005", "the file is empty; give it a flowgroup or remove it", startOf(file));
  }
  const drafts: Draft[] = [];
  const add = (site: Site, inherited?: Mapping): void => {
    if (isMapping(site.value)) drafts.push({ site, fields: inherited ? { ...inherited, ...site.value } : site.value });
    else files.error("LHP-GEN-902", "a flowgroup must be a mapping with pipeline, flowgroup and actions", site);
  };
  const isArray = ({ value }: Site): boolean => "flowgroups" in mappingOf(value);
  for (const site of documents) {
    const top = mappingOf(site.value);
    if (isBlueprint(top)) {
      files.error("LHP-CFG-040", "a blueprint is among the flowgroup files; move it to blueprints/", site);
    } else if (!isArray(site)) add(site);
    else if (Array.isArray(top.flowgroups)) {
      if (!documents.every(isArray)) {
        files.error("LHP-VAL-014", "the file mixes a flowgroups list with plain flowgroups; use one form", site);
      }
      const inherited = Object.fromEntries(Object.entries(top).filter(([key]) => INHERITED.includes(key)));
      for (const index of top.flowgroups.keys()) add(siteAt(site, "flowgroups", index), inherited);
    } else files.error("LHP-GEN-902", "flowgroups must be a list", siteAt(site, "flowgroups"));
  }
  return drafts;
}
