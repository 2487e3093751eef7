import type { Options } from "../../model/options.ts";
import type { Json } from "../../model/task.ts";
import { isMapping, type Mapping, mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import { type Action, checkedAction, checkShapes, isText, type Shape } from "./actions.ts";
import { type Draft, discover } from "./discovery.ts";
import { type ProjectFiles, type Site, siteAt } from "./files.ts";
import { sourceNames, withoutDatabase, writtenName } from "./namespace.ts";
import { presetReader, presetsMayRename, withPresets } from "./presets.ts";
import { readSettings, type Settings } from "./settings.ts";
import { templateRenderer } from "./templates.ts";
import { readTokens, type Tokens } from "./tokens.ts";
import { withVariables } from "./variables.ts";

/** A flowgroup with every layer applied. */
export interface Flowgroup {
  pipeline: string;
  name: string;
  /** `pipeline.name` */
  id: string;
  jobName: string | undefined;
  blueprint: string | undefined;
  /** The operational metadata columns that it and its presets ask for. */
  metadata: string[];
  actions: Action[];
  site: Site;
  /** Its own file, or for a blueprint's flowgroup that of the instance. */
  origin: string;
}

export interface ResolvedProject {
  files: ProjectFiles;
  settings: Settings;
  tokens: Tokens;
  /** In discovery order. */
  flowgroups: Flowgroup[];
}

interface Layers {
  files: ProjectFiles;
  tokens: Tokens;
  template: ReturnType<typeof templateRenderer>;
  presets: ReturnType<typeof presetReader>;
  presetsWin: boolean;
}

const FLOWGROUP_SHAPES: Shape[] = [
  ["job_name", "a name", isText],
  ["variables", "a mapping", isMapping],
  ["presets", "a list of names", Array.isArray],
  ["use_template", "a name", isText],
  ["template_parameters", "a mapping", isMapping],
  ["actions", "a list", Array.isArray],
];

/** Applies local variables, the template, presets, tokens and `database:` conversion, in that order. */
export function resolveProject(
  files: ProjectFiles,
  options: Options,
  done?: ReadonlyMap<string, unknown>,
): ResolvedProject {
  const settings = readSettings(files);
  const tokens = readTokens(files, options.env);
  const presetsWin = options.lhp?.presetsWin ?? false;
  const layers = { files, tokens, template: templateRenderer(files), presets: presetReader(files), presetsWin };
  const first = new Map<string, Site>();
  const flowgroups: Flowgroup[] = [];
  for (const draft of discover(files, settings, done)) {
    const site = draft.instance?.site ?? draft.site;
    files.turn = site.file;
    const flowgroup = resolveFlowgroup(layers, draft);
    if (!flowgroup) continue;
    const earlier = first.get(flowgroup.id);
    if (earlier) {
      const message = `flowgroup ${flowgroup.id} is already defined in ${earlier.file}`;
      if (draft.instance) {
        files.error("LHP-VAL-045", message, site);
        continue;
      }
      if (earlier.file === site.file) files.error("LHP-VAL-013", message, site);
      else files.warn("HW-LHP-003", `${message}; the two are shown as one`, site);
    } else first.set(flowgroup.id, site);
    flowgroups.push(flowgroup);
  }
  files.turn = undefined;
  return { files, settings, tokens, flowgroups };
}

function resolveFlowgroup(layers: Layers, draft: Draft): Flowgroup | undefined {
  const { files } = layers;
  const { site, instance } = draft;
  checkShapes(files, FLOWGROUP_SHAPES, draft.fields, site);
  const fields = withVariables(files, draft);
  if (instance && `${fields.pipeline} ${fields.flowgroup}`.includes("${")) {
    const message = `a blueprint's pipeline and flowgroup names may not hold \${…} (for ${instance.site.file})`;
    return files.error("LHP-VAL-044", message, site);
  }
  const names = layers.tokens.inFields(
    { pipeline: fields.pipeline ?? null, flowgroup: fields.flowgroup ?? null, job_name: fields.job_name ?? null },
    site,
  );
  const pipeline = textOf(names.pipeline);
  const name = textOf(names.flowgroup);
  if (pipeline === undefined || name === undefined) {
    return files.error("LHP-GEN-902", `a flowgroup needs a name under ${name ? "pipeline" : "flowgroup"}`, site);
  }
  const templateName = textOf(fields.use_template);
  const template = templateName && layers.template(templateName, mappingOf(fields.template_parameters), site);
  const presets: Mapping[] = [];
  if (template) presets.push(layers.presets(textsOf(mappingOf(template.site.value).presets), template.site));
  if (fields.presets) presets.push(layers.presets(textsOf(fields.presets), site));
  const actions: Action[] = [];
  const add = (value: Json, place: Site): void => {
    const action = resolveAction(layers, presets, value, place);
    if (action) actions.push(action);
  };
  if (Array.isArray(fields.actions)) {
    const list = siteAt(site, "actions");
    for (const [index, value] of fields.actions.entries()) add(value, siteAt(list, index));
  }
  if (template) for (const action of template.actions) add(action.value, action.site);
  const id = `${pipeline}.${name}`;
  if (!templateName && !(Array.isArray(fields.actions) && fields.actions.length)) {
    files.warn("HW-LHP-004", `flowgroup ${id} has no actions and no use_template, so it is left out`, site);
  }
  const metadata = [...presets, fields].flatMap((layer) => textsOf(layer.operational_metadata));
  return {
    pipeline,
    name,
    id,
    jobName: textOf(names.job_name),
    blueprint: instance?.blueprint,
    metadata,
    actions,
    site,
    origin: (instance?.site ?? site).file,
  };
}

function resolveAction(layers: Layers, presets: Mapping[], value: Json, site: Site): Action | undefined {
  const { files, tokens, presetsWin } = layers;
  if (!isMapping(value)) return files.error("LHP-GEN-902", "an action must be a mapping with a name and a type", site);
  const filled = tokens.inFields(withPresets(value, presets, presetsWin), site);
  const fields = withoutDatabase(filled);
  if (!fields) files.error("LHP-CFG-011", "database must be catalog.schema; better, set catalog and schema", site);
  else if (!presetsWin && presetsMayRename(value, presets)) {
    const ours = namedTable(fields);
    const theirs = namedTable(withoutDatabase(tokens.inFields(withPresets(value, presets, true), site)) ?? fields);
    if (ours !== theirs) {
      const advice = "set lhp: {presetsWin: true} in headwater.yaml to follow it";
      files.warn(
        "HW-LHP-005",
        `the action names ${ours}, but LHP 0.9.1 lets a preset make it ${theirs}; ${advice}`,
        site,
      );
    }
  }
  return checkedAction(files, fields ?? filled, site);
}

function namedTable(action: Mapping): string | undefined {
  return action.type === "load" ? sourceNames(action.source)[0] : writtenName(action);
}
