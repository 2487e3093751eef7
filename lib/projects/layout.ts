import { compareText, defined } from "../model/collections.ts";
import { HeadwaterError } from "../model/errors.ts";
import { checked, type Dialect, type Options, OptionsSchema } from "../model/options.ts";
import type { YamlRecord } from "../readers/yaml.ts";
import { mappingOf, textsOf } from "../yaml/mapping.ts";
import { codeOwners } from "./code-owners.ts";
import type { Project, ProjectOptions } from "./format.ts";
import { FORMATS, type FormatEntry, formatMarkedBy, isConfigFile, PLAIN } from "./formats.ts";
import { globMatcher, globTable } from "./globs.ts";
import { fileNameOf, folderOf, foldersAbove, normalised, resolveFolder } from "./paths.ts";

/** A folder that has a marker or a headwater.yaml, or the top one. */
export interface MarkedFolder {
  root: string;
  format: string;
  markers: string[];
  /** What its own headwater.yaml says. */
  config: Options;
  /** The folders outside it that its marker lists. */
  borrowed: string[];
}

/** The options in force in a folder. Globs are relative to the file that gives them, so they are kept as functions. */
interface Settings {
  options: ProjectOptions;
  selects(path: string): boolean;
  dialectOf(path: string): Dialect | undefined;
  ownerOf(path: string): string | undefined;
}

export interface FoundProject extends Project, Settings {
  options: ProjectOptions;
  format: FormatEntry;
  markers: readonly string[];
}

const NO_SETTINGS: Settings = {
  options: {},
  selects: () => true,
  dialectOf: () => undefined,
  ownerOf: () => undefined,
};

export const isMarker = (path: string): boolean => isConfigFile(path) || formatMarkedBy(path) !== undefined;

/** By folder, the top one first. */
export async function markedFolders(
  markers: readonly string[],
  readYaml: (path: string) => YamlRecord | undefined | Promise<YamlRecord | undefined>,
): Promise<MarkedFolder[]> {
  const byFolder = new Map<string, string[]>([["", []]]);
  for (const path of markers) byFolder.set(folderOf(path), [...(byFolder.get(folderOf(path)) ?? []), path]);
  const folders: MarkedFolder[] = [];
  for (const [root, own] of [...byFolder].sort(([a], [b]) => compareText(a, b))) {
    const format = FORMATS.find((entry) => own.some((path) => formatMarkedBy(path) === entry)) ?? PLAIN;
    const config = own.find((path) => !formatMarkedBy(path));
    const marker = format.folderSettings && own.find(formatMarkedBy);
    const borrowed = marker ? borrowedBy(root, format, await readYaml(marker)) : [];
    folders.push({
      root,
      format: format.name,
      markers: own,
      borrowed,
      config: config ? configIn(config, await readYaml(config)) : {},
    });
  }
  return folders;
}

function borrowedBy(root: string, { folderSettings }: FormatEntry, marker: YamlRecord | undefined): string[] {
  return Object.entries(mappingOf(marker?.documents[0]?.value))
    .flatMap(([key, paths]) => (folderSettings?.test(key) ? textsOf(paths) : []))
    .flatMap((path) => resolveFolder(root, path))
    .filter((folder) => !folder.startsWith(root));
}

/** A repository's projects. Each file belongs to the nearest marker or headwater.yaml above it. */
export class Layout {
  /** The exports that the option `schema` names, each with the file that names it. */
  readonly schemaFiles = new Map<string, string>();
  private readonly byRoot = new Map<string, FoundProject>();
  /** By folder, the root of the first project that borrows it. */
  private readonly borrowers = new Map<string, string>();

  /** `owners` is the text of the repository's CODEOWNERS. */
  constructor(folders: readonly MarkedFolder[], given: Options, owners = "") {
    const settingsAt = new Map<string, Settings>();
    const top = owners ? { ...NO_SETTINGS, ownerOf: codeOwners(owners) } : NO_SETTINGS;
    for (const { root, format: name, markers, config, borrowed } of folders) {
      for (const folder of borrowed) if (!this.borrowers.has(folder)) this.borrowers.set(folder, root);
      const outer = settingsAt.get(this.around(root)?.root ?? "") ?? top;
      const settings = settingsFor(root, outer, root === "" ? layered(config, given) : config, given);
      const format = FORMATS.find((entry) => entry.name === name) ?? PLAIN;
      const dialectOf = (path: string): Dialect | undefined => settings.dialectOf(path) ?? settings.options.dialect;
      const named = root === "" && typeof given.schema === "string" ? given : config;
      const schemaFile = schemaFileOf(root, named);
      const namedIn = named === config ? markers.find((path) => !formatMarkedBy(path)) : undefined;
      if (schemaFile) this.schemaFiles.set(schemaFile, namedIn ?? schemaFile);
      settingsAt.set(root, settings);
      const { options, selects, ownerOf } = settings;
      this.byRoot.set(root, { root, format, markers, options, selects, dialectOf, ownerOf });
    }
  }

  get projects(): FoundProject[] {
    return [...this.byRoot.values()];
  }

  at(root: string): FoundProject | undefined {
    return this.byRoot.get(root);
  }

  /** The project that a file belongs to, unless the options leave the file out. */
  projectOf(path: string): FoundProject | undefined {
    const project = this.around(path);
    if (!project || project.markers.includes(path)) return project;
    if (!project.selects(path)) return undefined;
    const borrowed =
      project.format === PLAIN && this.borrowers.size > 0
        ? [...foldersAbove(path)].find((folder) => this.borrowers.has(folder))
        : undefined;
    return borrowed === undefined ? project : this.at(this.borrowers.get(borrowed) ?? "");
  }

  private around(path: string): FoundProject | undefined {
    let folder = this.byRoot.size > 1 ? folderOf(path) : "";
    while (folder !== "" && !this.byRoot.has(folder)) folder = folderOf(folder);
    return this.byRoot.get(folder);
  }
}

/** The path of the export that some options name. One outside the repository is shown as if it were at the top. */
export function schemaFileOf(root: string, { schema }: Options): string | undefined {
  if (typeof schema !== "string") return undefined;
  const path = normalised(root + schema);
  return path.startsWith("../") ? `(outside)/${fileNameOf(path)}` : path;
}

/** Whether it is a project even with no file but its markers. One whose markers are excluded is not. */
export const standsAlone = ({ root, markers, selects }: FoundProject): boolean => root === "" || markers.some(selects);

export function configIn(path: string, record: YamlRecord | undefined): Options {
  const [fault] = record?.diagnostics ?? [];
  if (fault) throw new HeadwaterError("invalid", `${path}:${fault.line}: ${fault.message}`);
  return checked(OptionsSchema, record?.documents[0]?.value ?? {}, path);
}

/** Later ones win, and `schema` and `values` are merged by name. */
function layered(...layers: Options[]): ProjectOptions {
  const options: ProjectOptions = {};
  let schema: ProjectOptions["schema"];
  let values: ProjectOptions["values"];
  for (const layer of layers) {
    Object.assign(options, defined(layer));
    if (typeof layer.schema === "object") schema = mergedByName(schema, layer.schema);
    if (layer.values) values = mergedByName(values, layer.values);
  }
  options.schema = schema ?? {};
  options.values = values ?? {};
  return options;
}

const mergedByName = <Value>(
  under: Record<string, Value> | undefined,
  over: Record<string, Value>,
): Record<string, Value> => (under && under !== over ? { ...under, ...over } : over);

function settingsFor(root: string, outer: Settings, own: Options, given: Options): Settings {
  const included = own.include?.length ? globMatcher(own.include) : undefined;
  const excluded = own.exclude?.length ? globMatcher(own.exclude) : undefined;
  const dialects = globTable(own.dialects);
  const owners = globTable(own.owners);
  const inside = (path: string): string => path.slice(root.length);
  const options = layered(outer.options, own, given);
  // Its patterns are relative to the folder that gives them.
  options.modelPaths = own.modelPaths;
  return {
    options,
    selects: (path) => outer.selects(path) && (included?.(inside(path)) ?? true) && !excluded?.(inside(path)),
    dialectOf: (path) => dialects(inside(path)) ?? (own.dialect ? undefined : outer.dialectOf(path)),
    ownerOf: (path) => owners(inside(path)) ?? outer.ownerOf(path),
  };
}
