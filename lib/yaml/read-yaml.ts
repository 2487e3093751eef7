import type { YamlRecord } from "../readers/yaml.ts";
import { readCommonYaml } from "./common-yaml.ts";

export interface YamlOptions {
  /** As in YAML 1.1, an unquoted value `yes`, `no`, `on` or `off` is a boolean. */
  wordBooleans?: boolean;
}

/** `<<` merges, and the last of two equal keys wins, as in the Python tools whose files we read. */
export async function readYaml(text: string, options: YamlOptions = {}): Promise<YamlRecord> {
  const documents = readCommonYaml(text, options.wordBooleans ?? false);
  if (documents) return { documents, diagnostics: [] };
  return (await import("./any-yaml.ts")).readAnyYaml(text, options.wordBooleans ?? false);
}
