import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const GENERATED = "lib/versions.generated.ts";

/** Records and graphs are kept under a digest of the code that made them, so nobody has to remember to raise a version. */
export function writeVersions(): void {
  const { version, dependencies }: { version: string; dependencies: Record<string, string> } = JSON.parse(
    readFileSync("package.json", "utf8"),
  );

  /** Of the files that a module imports, however indirectly, and the versions of the packages that they import. */
  const digest = (entry: string): string => {
    const { inputs } = buildSync({
      entryPoints: [entry],
      bundle: true,
      format: "esm",
      packages: "external",
      external: ["*.generated.ts"],
      metafile: true,
      write: false,
    }).metafile;
    const imported = Object.values(inputs).flatMap(({ imports }) => imports.map(({ path }) => `${path}/`));
    const packages = Object.entries(dependencies).filter(([name]) =>
      imported.some((path) => path.startsWith(`${name}/`)),
    );
    const hash = createHash("sha256").update(JSON.stringify(packages));
    for (const path of Object.keys(inputs).sort()) hash.update(readFileSync(path));
    return hash.digest("hex").slice(0, 12);
  };
  const versions = {
    PACKAGE_VERSION: version,
    EXTRACTOR_VERSION: digest("lib/projects/extract.ts"),
    LINKER_VERSION: digest("lib/link.ts"),
    OUTLINE_ROWS_VERSION: digest("lib/graph/assemble/stored-skeleton.ts"),
  };
  const lines = Object.entries(versions).map(([name, value]) => `export const ${name}: string = "${value}";\n`);
  writeFileSync(GENERATED, lines.join(""));
}
