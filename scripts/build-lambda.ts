import { build } from "esbuild";

// Bundles the code that infra/aws/template.yaml deploys. Run `npm run build` first, which writes the portal's assets.
const outfile = `${process.argv[2] ?? "infra/aws/build"}/lambda.mjs`;
await build({
  entryPoints: ["functions/hosts/lambda.ts"],
  outfile,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  format: "esm",
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
