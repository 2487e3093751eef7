import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, rmSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { PRECOMPILED_COMMANDS, SCRIPT_FILE } from "../cli/precompiled.ts";
import { buildPortal } from "./build-portal.ts";
import { writeNotices } from "./notices.ts";
import { writeVersions } from "./versions.ts";

/** Its types are part of ours, so it is installed too. */
const BUNDLED_DEPENDENCY = "valibot";
const IN_PORTAL = ["@dagrejs/dagre", "d3-selection", "d3-zoom", "papaparse", "preact"];
const { dependencies }: { dependencies: Record<string, string> } = JSON.parse(readFileSync("package.json", "utf8"));

/** Its loader is CommonJS, and finds the WebAssembly beside itself. */
const sqliteBeside: Plugin = {
  name: "sqlite-beside",
  setup(bundler) {
    bundler.onResolve({ filter: /^sql\.js$/ }, () => ({ path: "../sqlite/sql-wasm.cjs", external: true }));
    cpSync("node_modules/sql.js/dist/sql-wasm.js", "dist/sqlite/sql-wasm.cjs");
    cpSync("node_modules/sql.js/dist/sql-wasm.wasm", "dist/sqlite/sql-wasm.wasm");
  },
};

const onlyPrecompiledCommands: Plugin = {
  name: "only-precompiled-commands",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/commands\// }, ({ path, kind }) => ({
      external: kind === "dynamic-import" && !PRECOMPILED_COMMANDS.some((name) => path === `./commands/${name}.ts`),
    }));
  },
};

const FOR_NODE = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  metafile: true,
  logLevel: "warning",
} satisfies BuildOptions;

rmSync("dist", { recursive: true, force: true });
writeVersions();
await buildPortal();
// Development dependencies are bundled: those that every command loads, and those of which little is used.
const modules = await build({
  ...FOR_NODE,
  entryPoints: { index: "lib/index.ts", cli: "cli/main.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  format: "esm",
  external: Object.keys(dependencies).filter((name) => name !== BUNDLED_DEPENDENCY),
  plugins: [sqliteBeside],
});
chmodSync("dist/cli.js", 0o755);
const script = await build({
  ...FOR_NODE,
  entryPoints: ["cli/program.ts"],
  outfile: `dist/${SCRIPT_FILE}`,
  format: "cjs",
  supported: { "dynamic-import": false },
  plugins: [sqliteBeside, onlyPrecompiledCommands],
});
execFileSync(process.execPath, [...process.execArgv, "scripts/precompile.ts"], { stdio: ["ignore", "ignore", "pipe"] });
const bundled = Object.keys({ ...modules.metafile.inputs, ...script.metafile.inputs }).flatMap(
  (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
writeNotices([...bundled, "sql.js"], IN_PORTAL);
