import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const exampleFolder = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));

/** The text of each file in an example, by its path there. */
export function exampleFiles(name, prefix = "") {
  const folder = exampleFolder(name);
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(
    paths.map((path) => [prefix + path.replaceAll(sep, "/"), readFileSync(join(folder, path), "utf8")]),
  );
}
