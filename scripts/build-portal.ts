import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin, transform } from "esbuild";

const ROOT = join(dirname(fileURLToPath(import.meta.url)), "..");

/** Styles travel inside the scripts and become constructed stylesheets, which a strict policy allows. */
const cssAsText: Plugin = {
  name: "css-as-text",
  setup(bundler): void {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "lib/portal/entries", entry)],
    bundle: true,
    minify: true,
    write: false,
    // With no import or export left, one file serves as both a classic script and a module.
    format: "iife",
    target: "es2022",
    legalComments: "eof",
    plugins: [cssAsText],
  });
  return outputFiles.map((file) => file.text).join("");
}

/** Writes dist/embed.js, and the module from which every host serves the portal with no file system. */
export async function buildPortal(): Promise<void> {
  const [embed, frame, portal, offline] = await Promise.all([
    bundle("embed.ts"),
    bundle("frame.ts"),
    bundle("portal.tsx"),
    bundle("offline.tsx"),
  ]);
  const module = Object.entries({ embed, frame, portal, offline })
    .map(([name, script]) => `export const ${name}: string = ${JSON.stringify(script)};\n`)
    .join("");
  await mkdir(join(ROOT, "dist"), { recursive: true });
  await writeFile(join(ROOT, "dist/embed.js"), embed);
  await writeFile(join(ROOT, "lib/portal/assets.generated.ts"), module);
}
