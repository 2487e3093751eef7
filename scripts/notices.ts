import { readdirSync, readFileSync, writeFileSync } from "node:fs";

/** The licences of the packages whose code is bundled into dist/, and of all that they depend on. */
export function writeNotices(bundled: readonly string[]): void {
  const names = new Set(bundled);
  const notices: string[] = [];
  for (const name of names) {
    const folder = `node_modules/${name}`;
    const { dependencies = {} }: { dependencies?: object } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    for (const dependency of Object.keys(dependencies)) names.add(dependency);
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence file`);
    notices.push(`${name}\n\n${readFileSync(`${folder}/${licence}`, "utf8").trim()}\n`);
  }
  writeFileSync("dist/NOTICES.txt", notices.join("\n---\n\n"));
}
