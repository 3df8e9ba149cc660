import { pathToFileURL } from "node:url";
import type { Inputs } from "../config/inputs.ts";
import { buildAlone, buildInBatch } from "./batch.ts";
import type { BuildOptions, Built } from "./esbuild-service.ts";
import type { Source } from "./sources.ts";
import { findTsconfig } from "./tsconfig.ts";

const LIKELY_IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"']*)/g;

/**
 * Builds a plugin that imports only what toolbay and the runtime provide, as most do. That takes one message
 * to esbuild, where resolving and loading by callback take four. Undefined in every other case, errors too,
 * so that the full build stays the only one that reports anything.
 */
export async function buildSingleFile(
  options: BuildOptions,
  path: string,
  source: Source,
  { provided, inputs }: { provided: Record<string, string>; inputs: Inputs },
): Promise<Built | undefined> {
  const contents = `${source.contents}`;
  const alias = Object.fromEntries(
    Object.entries(provided).map(([name, file]) => [name, pathToFileURL(file).href]),
  );
  const isBuiltIn = (specifier: string): boolean => specifier.startsWith("node:");
  // Only a guess, which saves a wasted build. What esbuild found is checked below.
  for (const [, specifier = ""] of contents.matchAll(LIKELY_IMPORT)) {
    if (!Object.hasOwn(alias, specifier) && !isBuiltIn(specifier)) return undefined;
  }

  // Any define makes esbuild rebuild its table of globals, which is a third of so small a build.
  const define = /Deno|\$meta/.test(contents) ? options.define : undefined;
  const hasClass = contents.includes("class");
  // With no imports to map, a tsconfig changes only classes. Without one, each call has fewer files to check.
  const tsconfig = hasClass ? findTsconfig(path, inputs) : undefined;
  // A decorator needs esbuild's helpers, which would spoil a whole batch.
  const build = hasClass ? buildAlone : buildInBatch;
  const built = await build({ ...options, alias, define, tsconfig, external: ["file:*"] }, path, source);
  const isClosed = built?.imports.every(
    ({ path, kind }) => isBuiltIn(path) || (kind !== "require-call" && Object.values(alias).includes(path)),
  );
  return isClosed ? built : undefined;
}
