import type { Reader } from "../../readers/reader.ts";
import type { YamlRecord } from "../../readers/yaml.ts";
import { type Mapping, mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import type { Project } from "../format.ts";

/** A dbt project, be it a root or installed in one, with what its dbt_project.yml says. */
export interface Package extends Project {
  name: string;
  file: string;
  settings: Mapping;
  /** Where each kind of file is kept, with a final slash. */
  folders: Record<"models" | "seeds" | "snapshots" | "macros" | "docs" | "packages", string[]>;
}

/** dbt reads YAML 1.1, where `use_refunds: no` sets a variable to false. */
export const settingsReader: Reader<YamlRecord> = {
  name: "dbt-settings",
  read: async (text) => (await import("../../yaml/read-yaml.ts")).readYaml(text, { yaml11: true }),
};

export const projectFile = ({ root }: Project): string => `${root}dbt_project.yml`;

/** `path` as seen from `folder`, without a final slash. Undefined where it leaves the repository. */
export function resolvePath(folder: string, path: string): string | undefined {
  const parts = folder.split("/").filter(Boolean);
  for (const part of path.split(/[\\/]/)) {
    if (part !== ".." && part !== "." && part !== "") parts.push(part);
    else if (part === ".." && parts.pop() === undefined) return undefined;
  }
  return parts.join("/");
}

export function resolveFolder(folder: string, path: string): string[] {
  const resolved = resolvePath(folder, path);
  return resolved === undefined ? [] : [resolved && `${resolved}/`];
}

export function packageOf(project: Project, record: YamlRecord | undefined): Package {
  const settings = mappingOf(record?.documents[0]?.value);
  const folders = (fallback: string[], ...keys: string[]): string[] => {
    const given = keys.map((key) => settings[key]).find(Boolean);
    return (given ? textsOf(given) : fallback).flatMap((path) => resolveFolder(project.root, path));
  };
  const models = folders(["models"], "model-paths", "source-paths");
  const seeds = folders(["seeds"], "seed-paths", "data-paths");
  const snapshots = folders(["snapshots"], "snapshot-paths");
  const macros = folders(["macros"], "macro-paths");
  const analyses = folders(["analyses"], "analysis-paths");
  return {
    root: project.root,
    paths: project.paths,
    options: project.options,
    dialectOf: (path) => project.dialectOf(path),
    name: textOf(settings.name) ?? project.root.split("/").at(-2) ?? "project",
    file: projectFile(project),
    settings,
    folders: {
      models,
      seeds,
      snapshots,
      macros,
      docs: [...folders([], "docs-paths"), ...models, ...seeds, ...snapshots, ...macros, ...analyses],
      packages: folders(["dbt_packages", "dbt_modules"], "packages-install-path", "modules-path"),
    },
  };
}

export function filesIn({ paths }: Package, folders: string[], extension: RegExp): string[] {
  return paths.filter((path) => extension.test(path) && folders.some((folder) => path.startsWith(folder)));
}

export function propertiesFiles(owner: Package): string[] {
  const { models, seeds, snapshots, macros } = owner.folders;
  const folders = [...models, ...seeds, ...snapshots, ...macros];
  // With `model-paths: ["."]` the project's profiles lie among its models, and their passwords must stay out of records.
  const isProfile = (file: string): boolean =>
    /profiles[^/]*$/.test(file) && !folders.some((folder) => folder !== owner.root && file.startsWith(folder));
  return filesIn(owner, folders, /\.ya?ml$/i).filter((file) => file !== owner.file && !isProfile(file));
}
