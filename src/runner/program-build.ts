import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { digest } from "../config/inputs.ts";
import { replaceFile } from "../config/state-dir.ts";

/** Bundles the program of plugin processes into `dir`, with the modules that plugins get from it. */
export async function buildProgram(dir: string): Promise<void> {
  const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
  const { outputFiles } = await build({
    entryPoints: {
      main: source("../plugin-process/main.ts"),
      api: source("../api/index.ts"),
      valibot: source("../plugin-process/valibot.ts"),
    },
    outdir: dir,
    outExtension: { ".js": ".mjs" },
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    minifyWhitespace: true,
  });
  mkdirSync(dir, { recursive: true });
  for (const { path, text } of outputFiles) replaceFile(join(dir, basename(path)), text);
  replaceFile(join(dir, "build-id"), digest(outputFiles.map(({ text }) => text).join()));
}
