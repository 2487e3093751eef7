import { chmodSync, existsSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { buildPortal } from "./build-portal.ts";
import { writeVersions } from "./versions.ts";

rmSync("dist", { recursive: true, force: true });
writeVersions();
await buildPortal();
await build({
  entryPoints: { index: "lib/index.ts", cli: "lib/cli/main.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
  plugins: [
    {
      name: "not-written-yet",
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
          existsSync(`${resolveDir}/${path}`) ? undefined : { path, external: true },
        ),
    },
  ],
});
chmodSync("dist/cli.js", 0o755);
