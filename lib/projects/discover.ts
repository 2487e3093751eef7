import { compareText, defined } from "../model/collections.ts";
import { HeadwaterError } from "../model/errors.ts";
import { checked, type Dialect, type Options, OptionsSchema } from "../model/options.ts";
import type { YamlRecord } from "../readers/yaml.ts";
import type { Project } from "./format.ts";
import { CONFIG_FILES, FORMATS, type FormatEntry, formatMarkedBy, PLAIN } from "./formats.ts";
import { globMatcher, globTable } from "./globs.ts";
import { fileNameOf, folderOf, foldersAbove } from "./paths.ts";

export interface FoundProject extends Project {
  format: FormatEntry;
  ownerOf(path: string): string | undefined;
}

interface Discovery {
  projects: FoundProject[];
  /** The options of the repository as a whole. */
  options: Options;
  /** The marker and configuration files that count. */
  markers: string[];
}

/** The options in force in a folder. Globs are relative to the file that gives them, so they are kept as functions. */
interface Settings {
  options: Options;
  selects(path: string): boolean;
  dialectOf(path: string): Dialect | undefined;
  ownerOf(path: string): string | undefined;
}

const NO_SETTINGS: Settings = {
  options: {},
  selects: () => true,
  dialectOf: () => undefined,
  ownerOf: () => undefined,
};

/** Splits a repository's files among its projects: each file belongs to the nearest marker or headwater.yaml above it. */
export async function discover(
  paths: readonly string[],
  readYaml: (path: string) => Promise<YamlRecord | undefined>,
  given: Options,
): Promise<Discovery> {
  const roots = new Map<string, { format: FormatEntry; config?: string; markers: string[] }>([
    ["", { format: PLAIN, markers: [] }],
  ]);
  for (const path of paths) {
    const name = fileNameOf(path);
    const format = formatMarkedBy(path);
    if (!format && !CONFIG_FILES.includes(name)) continue;
    const root = roots.get(folderOf(path)) ?? { format: PLAIN, markers: [] };
    roots.set(folderOf(path), root);
    root.markers.push(path);
    if (!format) root.config ??= path;
    else if (FORMATS.indexOf(format) < FORMATS.indexOf(root.format)) root.format = format;
  }

  const found = new Map<string, { project: FoundProject; settings: Settings }>();
  const around = (path: string): { project: FoundProject; settings: Settings } | undefined => {
    for (const folder of foldersAbove(path)) if (found.has(folder)) return found.get(folder);
    return undefined;
  };
  const markers: string[] = [];
  for (const [root, { format, config, markers: own }] of [...roots].sort(([a], [b]) => compareText(a, b))) {
    const outer = around(root)?.settings ?? NO_SETTINGS;
    const fromFile = config ? configIn(config, await readYaml(config)) : {};
    const settings = settingsFor(root, outer, root === "" ? { ...fromFile, ...defined(given) } : fromFile, given);
    const { options, dialectOf, ownerOf } = settings;
    found.set(root, {
      settings,
      project: { root, format, paths: [], options, ownerOf, dialectOf: (path) => dialectOf(path) ?? options.dialect },
    });
    markers.push(...own);
  }

  const markerSet = new Set(markers);
  for (const path of [...paths].sort()) {
    const home = around(path);
    if (home && (markerSet.has(path) || home.settings.selects(path))) home.project.paths.push(path);
  }
  const hasOwnFiles = ({ root, paths: own }: FoundProject): boolean =>
    root === "" || own.some((path) => !markerSet.has(path));
  const projects = [...found.values()].filter(
    ({ project, settings }) => hasOwnFiles(project) || project.paths.some(settings.selects),
  );
  return {
    projects: projects.map(({ project }) => project),
    options: found.get("")?.settings.options ?? given,
    markers,
  };
}

export function configIn(path: string, record: YamlRecord | undefined): Options {
  const [fault] = record?.diagnostics ?? [];
  if (fault) throw new HeadwaterError("invalid", `${path}:${fault.line}: ${fault.message}`);
  return checked(OptionsSchema, record?.documents[0]?.value ?? {}, path);
}

function settingsFor(root: string, outer: Settings, own: Options, given: Options): Settings {
  const included = own.include?.length ? globMatcher(own.include) : undefined;
  const excluded = own.exclude?.length ? globMatcher(own.exclude) : undefined;
  const dialects = globTable(own.dialects);
  const owners = globTable(own.owners);
  const inside = (path: string): string => path.slice(root.length);
  const { modelPaths: _relativeToOuter, ...inherited } = outer.options;
  const { modelPaths: _relativeToTop, ...overriding } = defined(given);
  const schema = { ...inherited.schema, ...own.schema, ...given.schema };
  return {
    options: { ...inherited, ...own, ...overriding, schema },
    selects: (path) => outer.selects(path) && (included?.(inside(path)) ?? true) && !excluded?.(inside(path)),
    dialectOf: (path) => dialects(inside(path)) ?? (own.dialect ? undefined : outer.dialectOf(path)),
    ownerOf: (path) => owners(inside(path)) ?? outer.ownerOf(path),
  };
}
