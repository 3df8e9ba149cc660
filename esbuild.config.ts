import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, type Plugin } from "esbuild";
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

/**
 * esbuild makes a chunk for each set of lazy entries that share code, which cuts the host into some twenty
 * files that each take time to load. When every lazy entry imports the host, it stays one.
 */
const hostInOneChunk: Plugin = {
  name: "host-in-one-chunk",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path, importer, resolveDir }) => {
      if (kind !== "dynamic-import" || importer.includes("node_modules")) return undefined;
      return { path: path.startsWith(".") ? resolve(resolveDir, path) : path, namespace: "lazy" };
    });
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `import "./src/host/index.ts"; export * from ${JSON.stringify(path)};`,
      resolveDir: ".",
    }));
  },
};

rmSync("dist", { recursive: true, force: true });

// Bundled, and split so that each command loads only its own code: start-up is mostly module loading.
const { metafile } = await build({
  entryPoints: { cli: "src/cli/main.ts", host: "src/host/index.ts", testing: "src/testing/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // jsonc-parser's `main` is a UMD file that cannot be bundled.
  mainFields: ["module", "main"],
  external: ["esbuild"],
  plugins: [withoutAjv, hostInOneChunk],
  banner: {
    js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});
await buildProgram("dist/runtime");
await buildPage("dist/page");

// The bundles hold other people's code, so their licences travel with them. Preact is in the page's.
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set([...bundled, "node_modules/preact"])].sort().map((dir) => {
  const { name, license } = JSON.parse(readFileSync(`${dir}/package.json`, "utf8"));
  const texts = readdirSync(dir)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => readFileSync(`${dir}/${file}`, "utf8"));
  return [`${name} (${license})`, ...texts].join("\n\n");
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n----\n\n"));
