import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { replaceFile } from "../config/state-dir.ts";

/** Bundles the page's code into `dir`, as main.js and main.css. */
export async function buildPage(dir: string): Promise<void> {
  const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [source("page/main.tsx"), source("page/styles/main.css")],
    entryNames: "[name]",
    outdir: dir,
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
  });
  mkdirSync(dir, { recursive: true });
  for (const { path, text } of outputFiles) replaceFile(path, text);
}
