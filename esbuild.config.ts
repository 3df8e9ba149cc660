import { rm } from "node:fs/promises";
import { build } from "esbuild";
import { buildPage } from "./src/dev/page-build.ts";
import { buildProgram } from "./src/runner/program-build.ts";

await rm("dist", { recursive: true, force: true });

// Bundled, and split so that each command loads only its own code: start-up is mostly module loading.
await build({
  entryPoints: { cli: "src/cli/main.ts", host: "src/host/index.ts", testing: "src/testing/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's `main` is a UMD file that cannot be bundled.
  mainFields: ["module", "main"],
  external: ["esbuild"],
  banner: {
    js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);',
  },
  logLevel: "warning",
});
await buildProgram("dist/runtime");
await buildPage("dist/page");
