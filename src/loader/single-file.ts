import type { Inputs } from "../config/inputs.ts";
import { buildAlone, buildInBatch } from "./batch.ts";
import type { BuildOptions, Built } from "./esbuild-service.ts";
import type { Source } from "./sources.ts";
import { findTsconfig } from "./tsconfig.ts";

/** It matches inside strings too, which errs on the safe side. esbuild may number its `__require`. */
const IMPORT = /(?:\bfrom|\bimport(?:\s*\()?|require\d*\s*\()\s*["']([^"']*)/g;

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
  // Only a guess, which saves a wasted build. A comment can hide an import here, but not in the bundle.
  if (!importsOnly(Object.keys(provided), contents)) return undefined;

  // Any define makes esbuild rebuild its table of globals, which is a third of so small a build.
  const define = /Deno|\$meta/.test(contents) ? options.define : undefined;
  const hasClass = contents.includes("class");
  // With no imports to map, a tsconfig changes only classes. Without one, each call has fewer files to check.
  const tsconfig = hasClass ? findTsconfig(path, inputs) : undefined;
  // A decorator needs esbuild's helpers, which would spoil a whole batch.
  const build = hasClass ? buildAlone : buildInBatch;
  const settings = { ...options, alias: provided, define, tsconfig, external: ["file:*"] };
  const built = await build(settings, path, source);
  return built && importsOnly(Object.values(provided), built.code) ? built : undefined;
}

function importsOnly(allowed: string[], code: string): boolean {
  return [...code.matchAll(IMPORT)].every(
    ([statement, specifier = ""]) =>
      specifier.startsWith("node:") || (allowed.includes(specifier) && !statement.startsWith("require")),
  );
}
