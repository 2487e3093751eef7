import { append, groupBy } from "../model/collections.ts";
import type { Options } from "../model/options.ts";
import { columnsExportReader } from "../readers/csv.ts";
import { decodeText } from "../readers/decode.ts";
import type { Reader } from "../readers/reader.ts";
import { textReader } from "../readers/text.ts";
import { yamlReader } from "../readers/yaml.ts";
import { CODE_OWNERS_FILES } from "./code-owners.ts";
import type { PlanContext, PlannedProject } from "./format.ts";
import { CONFIG_FILES, FORMATS, type FormatEntry, isConfigFile } from "./formats.ts";
import { IgnoreRules } from "./ignored.ts";
import { configIn, isMarker, Layout, markedFolders, schemaFileOf, standsAlone } from "./layout.ts";
import { fileNameOf, folderOf } from "./paths.ts";
import { unreadReaderOf } from "./unread-code.ts";

type ReadFile = (path: string) => Promise<Uint8Array | string>;

/** Says which of a repository's files matter, and the reader of each. It opens only configuration files. */
export async function planFiles(
  paths: readonly string[],
  read: ReadFile,
  options: Options,
): Promise<Map<string, string>> {
  const present = new Set(paths);
  const context: PlanContext = {
    read: async <Content>(path: string, reader: Reader<Content>) =>
      present.has(path) ? reader.read(decodeText(await read(path)), "generic") : undefined,
  };
  const rules = rulesKeeping(options);
  for (const path of paths)
    if (fileNameOf(path) === ".gitignore") rules.add(folderOf(path), decodeText(await read(path)));
  for (const path of paths) if (mayKeepFiles(path)) await noticeFile(rules, path, read, options);
  const visible = paths.filter((path) => !rules.ignores(path));

  const markers = visible.filter(isMarker);
  const layout = new Layout(await markedFolders(markers, (path) => context.read(path, yamlReader)), options);
  const pathsOf = groupBy(visible.sort(), (path) => layout.projectOf(path));
  const planned = new Map<FormatEntry, PlannedProject[]>();
  for (const project of layout.projects) {
    const { root, options: own, dialectOf, format } = project;
    const paths = pathsOf.get(project) ?? [];
    if (standsAlone(project) || paths.length > project.markers.length)
      append(planned, format, { root, options: own, dialectOf, paths });
  }
  const readers = new Map<string, string>();
  for (const path of markers) readers.set(path, yamlReader.name);
  for (const [entry, projects] of planned) {
    const { format } = await entry.load();
    (await format.plan(projects, context)).forEach((reader, path) => void readers.set(path, reader));
  }
  for (const { paths: own } of [...planned.values()].flat()) {
    for (const path of own) {
      const reader = readers.has(path) ? undefined : unreadReaderOf(path);
      if (reader) readers.set(path, reader);
    }
  }
  for (const path of CODE_OWNERS_FILES) readers.set(path, textReader.name);
  for (const path of layout.schemaFiles.keys()) readers.set(path, columnsExportReader.name);
  const plan = new Map<string, string>();
  for (const path of visible) if (readers.has(path)) plan.set(path, readers.get(path) as string);
  return plan;
}

/** Rules under which a file that the options name is read although git ignores it. */
export function rulesKeeping(options: Options): IgnoreRules {
  const rules = new IgnoreRules();
  const schemaFile = schemaFileOf("", options);
  if (schemaFile) rules.keep(schemaFile);
  return rules;
}

const KEEPERS = new Set([
  ...CONFIG_FILES,
  ...FORMATS.flatMap(({ markers, readsIgnored }) => (readsIgnored ? markers : [])),
]);

export const mayKeepFiles = (path: string): boolean => KEEPERS.has(fileNameOf(path));

/** Lets a marker, or options that name a file, bring back what git ignores. */
export async function noticeFile(rules: IgnoreRules, path: string, read: ReadFile, options: Options): Promise<void> {
  rules.notice(path);
  const name = fileNameOf(path);
  const isConfig = isConfigFile(path) && !rules.ignores(path);
  if (!isConfig && name !== "dbt_project.yml") return;
  const own = isConfig ? configIn(path, await yamlReader.read(decodeText(await read(path)), "generic")) : options;
  const { dbt } = own;
  const schemaFile = isConfig && schemaFileOf(folderOf(path), own);
  if (schemaFile) rules.keep(schemaFile);
  for (const named of [dbt?.catalog, dbt?.manifest]) if (named) rules.keep(folderOf(path) + named.replace(/^\.\//, ""));
}
