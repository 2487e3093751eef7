import type { CycleStyle } from "../graph/graph.ts";
import { once } from "../model/once.ts";
import type { Format } from "./format.ts";
import { fileNameOf } from "./paths.ts";

export interface FormatEntry {
  name: string;
  /** The files that make their folder a project of this format. */
  markers: readonly string[];
  /** A folder in which a file of that name means something else. */
  notIn?: string;
  /** What is read beside a marker although git ignores it: files, and folders with a final slash. */
  readsIgnored?: readonly string[];
  /** The settings of its marker that list its folders. One outside the project is its own too, unless another format has it. */
  folderSettings?: RegExp;
  cycleStyle?: CycleStyle;
  /** It fills the placeholders in names itself, and one that it leaves is no gap. */
  ownTokens?: true;
  /** Loaded on first use, so that a project pays only for its own format. */
  load(): Promise<{ format: Format }>;
}

export const CONFIG_FILES = ["headwater.yaml", "headwater.yml"];

/** A workflow is often named for its tool, as `.github/workflows/headwater.yml` is, and is not that tool's configuration. */
const IN_FORGE_FOLDER = /(?:^|\/)\.(?:github|gitlab|gitea|forgejo)\//;

export const isConfigFile = (path: string): boolean =>
  CONFIG_FILES.includes(fileNameOf(path)) && !IN_FORGE_FOLDER.test(path);

export const PLAIN: FormatEntry = { name: "sql", markers: [], load: once(() => import("./sql/format.ts")) };

export const FORMATS: readonly FormatEntry[] = [
  {
    name: "lhp",
    markers: ["lhp.yaml"],
    notIn: "substitutions",
    ownTokens: true,
    cycleStyle: { code: "LHP-DEP-001" },
    load: once(() => import("./lhp/format.ts")),
  },
  {
    name: "dbt",
    markers: ["dbt_project.yml"],
    readsIgnored: ["dbt_packages/", "target/catalog.json"],
    folderSettings: /^(model|source|macro|seed|data|snapshot|function|analysis|docs)-paths$/,
    load: once(() => import("./dbt/format.ts")),
  },
  {
    name: "leapsql",
    markers: ["leapsql.yaml", "leapsql.yml"],
    cycleStyle: { dependentsFirst: true },
    load: once(() => import("./leapsql/format.ts")),
  },
  {
    name: "etl-craft",
    markers: ["craft-connector.yml", "craft-connector.yaml"],
    load: once(() => import("./etl-craft/format.ts")),
  },
  PLAIN,
];

const BY_MARKER = new Map(FORMATS.flatMap((format) => format.markers.map((name) => [name, format])));

export function formatMarkedBy(path: string): FormatEntry | undefined {
  const name = fileNameOf(path);
  const format = BY_MARKER.get(name);
  if (!format || IN_FORGE_FOLDER.test(path)) return undefined;
  return format.notIn && `/${path}`.endsWith(`/${format.notIn}/${name}`) ? undefined : format;
}
