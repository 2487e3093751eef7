import { unknownName } from "../../model/errors.ts";
import { isMapping, type Mapping, mappingOf, rewritten } from "../../yaml/mapping.ts";
import { type ProjectFiles, type Site, siteAt, startOf } from "./files.ts";
import { settled, substituted } from "./placeholders.ts";

/** The third layer: `${name}` and `{name}`. Secrets are no tokens, and are never resolved. */
export interface Tokens {
  inFields(fields: Mapping, site: Site): Mapping;
  /** For a SQL file, or a string in a Python file, that starts at `line`. */
  inCode(text: string, file: string, line: number): string;
}

const TOKEN = /\$?\{(\w+)\}/g;
/** Not `{3}` or `\p{L}` in a regular expression, nor the `{source}` of a temporary table. */
const UNRESOLVED = /\$\{\w+\}|(?<!\\[pPN]|\{)\{(?!source\})[A-Za-z_]\w*\}/g;
/** In Python a bare `{name}` is as likely to be part of an f-string. */
const UNRESOLVED_IN_PYTHON = /\$\{\w+\}/g;

const LITERAL: Tokens = { inFields: (fields) => fields, inCode: (text) => text };

export function readTokens(files: ProjectFiles, env: string | undefined): Tokens {
  const values = env === undefined ? undefined : tokenValues(files, env);
  if (!values) return LITERAL;
  const report = (text: string, python: boolean, site: () => Site): void => {
    const left = new Set(text.match(python ? UNRESOLVED_IN_PYTHON : UNRESOLVED));
    if (left.size)
      files.error("LHP-CFG-010", `substitutions/${env}.yaml does not resolve ${[...left].join(", ")}`, site());
  };
  return {
    inFields: (fields, site) =>
      mappingOf(
        rewritten(fields, (text, path) => {
          if (!text.includes("{")) return text;
          const result = substituted(text, values, TOKEN);
          report(result, path.at(-1) === "batch_handler", () => siteAt(site, ...path));
          return result;
        }),
      ),
    inCode(text, file, firstLine) {
      const result = substituted(text, values, TOKEN);
      for (const [index, line] of result.split("\n").entries()) {
        report(line, file.endsWith(".py"), () => ({ ...startOf(file), lines: firstLine + index }));
      }
      return result;
    },
  };
}

function tokenValues(files: ProjectFiles, env: string): Map<string, string> | undefined {
  const known = files.paths.flatMap((path) => /^substitutions\/(?!lhp\.yaml)([^/]+)\.yaml$/.exec(path)?.[1] ?? []);
  if (!known.includes(env)) {
    const message = `there is no substitutions/${env}.yaml, so tokens stay as written: ${unknownName("env", env, known)}`;
    return files.error("LHP-IO-001", message, startOf(`${files.root}lhp.yaml`));
  }
  const [shared, own] = ["lhp", env].map((name) => files.documents(`${files.root}substitutions/${name}.yaml`)[0]);
  const blocks = [
    shared,
    ...[shared, own].flatMap((site) => (site ? [siteAt(site, "global"), siteAt(site, env)] : [])),
  ];
  const values = new Map(["workspace_env", "logical_env"].map((name) => [name, env]));
  for (const block of blocks) {
    for (const [name, value] of Object.entries(mappingOf(block?.value))) {
      if (value !== null && !isMapping(value) && !Array.isArray(value)) values.set(name, String(value));
    }
  }
  return settled(values, TOKEN);
}
