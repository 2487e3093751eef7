import type { LocalDiagnostic } from "../../model/diagnostic.ts";
import { type Frontmatter, MATERIALIZATIONS } from "./frontmatter.ts";

export interface Pragmas {
  /** With the pragmas' lines blanked, and those between `#if` and `#endif`. */
  sql: string;
  config: Pick<Frontmatter, "materialized" | "unique_key">;
  imports: { name: string; line: number }[];
  diagnostics: LocalDiagnostic[];
}

const PRAGMA = /--\s*(?:@config\s*\((?<config>.*)\)|@import\s*\((?<imports>[^)]*)\)|#(?<block>if(?=\s)|endif\b))/;

export function readPragmas(body: string): Pragmas {
  const found: Pragmas = { sql: "", config: {}, imports: [], diagnostics: [] };
  const warn = (message: string, line: number): void => {
    found.diagnostics.push({ code: "HW-LEAP-004", severity: "warning", message, line });
  };
  let openedAt: number | undefined;
  const kept = body.split("\n").map((text, index) => {
    const line = index + 1;
    const pragma = PRAGMA.exec(text);
    if (!pragma) return openedAt ? "" : text;
    const { config = "", imports = "", block } = pragma.groups ?? {};
    if (text.slice(0, pragma.index).replace(/--.*/, "").trim() !== "") {
      warn("LeapSQL removes the whole line of a pragma, and so the SQL before this one", line);
    }
    if (block) openedAt = block === "if" ? line : undefined;
    for (const name of imports.split(",").map((part) => part.trim().toLowerCase())) {
      if (name) found.imports.push({ name, line });
    }
    for (const [, key, value] of config.matchAll(/(\w+)\s*=\s*'([^']*)'/g)) {
      const materialized = MATERIALIZATIONS.find((kind) => kind === value);
      if (key === "unique_key") found.config.unique_key = value;
      else if (key === "materialized" && materialized) found.config.materialized = materialized;
      else warn(`@config ignores ${key}='${value}'`, line);
    }
    return "";
  });
  if (openedAt) warn("this #if has no #endif, so the rest of the file is cut out", openedAt);
  return { ...found, sql: kept.join("\n") };
}
