import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { recordStart } from "./src/cli/record-start.ts";
import { buildPage } from "./src/dev/page-build.ts";
import { buildProgram } from "./src/runner/program-build.ts";

/** The SDK's server imports Ajv for a default validator. toolbay gives its own, so start-up can do without. */
const withoutAjv: Plugin = {
  name: "without-ajv",
  setup(bundler) {
    bundler.onResolve({ filter: /\/ajv-provider\.js$/ }, ({ path, importer }) =>
      /server[\\/]index\.js$/.test(importer) ? { path, namespace: "without-ajv" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "without-ajv" }, () => ({
      contents: "export class AjvJsonSchemaValidator {}",
    }));
  },
};

const shared = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  // jsonc-parser's `main` is a UMD file that cannot be bundled.
  mainFields: ["module", "main"],
  external: ["esbuild"],
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
} satisfies BuildOptions;

rmSync("dist", { recursive: true, force: true });

const [cli] = await Promise.all([
  // One script, since only a script's compiled form can be kept. What it imports lazily still runs lazily.
  build({
    ...shared,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli-bundle.cjs",
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "importMetaUrl" },
    banner: { js: '"use strict";' },
    plugins: [withoutAjv],
    metafile: true,
  }),
  build({ ...shared, entryPoints: ["src/cli/launcher.ts"], outfile: "dist/cli.js", format: "esm" }),
  build({
    ...shared,
    entryPoints: { host: "src/host/index.ts", testing: "src/testing/index.ts" },
    outdir: "dist",
    format: "esm",
    splitting: true,
    banner: {
      js: 'import{createRequire as $require}from"node:module";const require=$require(import.meta.url);',
    },
  }),
  buildProgram("dist/runtime"),
  buildPage("dist/page"),
]);
writeLicences(cli.metafile);
if (!process.versions.deno) recordStart(process.execPath);

/** The bundles hold other people's code, so their licences travel with them. Preact is in the page's. */
function writeLicences({ inputs }: Metafile): void {
  const bundled = Object.keys(inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set([...bundled, "node_modules/preact"])].sort().map((dir) => {
    const { name, license } = JSON.parse(readFileSync(`${dir}/package.json`, "utf8"));
    const files = readdirSync(dir).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} (${license})`, ...files.map((file) => readFileSync(`${dir}/${file}`, "utf8"))].join(
      "\n\n",
    );
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n----\n\n"));
}
