import type { LocalDiagnostic } from "../model/diagnostic.ts";
import type { Json } from "../model/task.ts";
import type { Reader } from "./reader.ts";

export interface YamlDocument {
  value: Json;
  /** The line of each list item and key, by paths such as `actions/0/sql`; for a block scalar, of its first line. */
  lines: Record<string, number>;
}

export interface YamlRecord {
  documents: YamlDocument[];
  diagnostics: LocalDiagnostic[];
}

export const yamlReader: Reader<YamlRecord> = {
  name: "yaml",
  read: async (text) => (await import("../yaml/read-yaml.ts")).readYaml(text),
};

/** The line of the value at `path`, or of the nearest thing around it whose line was kept. */
export function lineAt(document: YamlDocument, path: readonly (string | number)[]): number {
  for (let length = path.length; length >= 0; length--) {
    const line = document.lines[path.slice(0, length).join("/")];
    if (typeof line === "number") return line;
  }
  return 1;
}
