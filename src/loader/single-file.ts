import type { BuildRequest } from "./bundle.ts";
import { compile } from "./compile.ts";
import { type BuildOptions, type Built, builtOf, ifClean, runBuild } from "./esbuild-service.ts";
import { withSource } from "./source-map.ts";
import type { Source } from "./sources.ts";
import { findTsconfig } from "./tsconfig.ts";

// These match inside strings too, which errs on the safe side.
/** esbuild may number its `__require`. */
const IMPORT = /(?:\bfrom|\bimport\s*\(?|require\d*\s*\()\s*["']([^"']*)/g;
/** Defines rewrite these names. */
const DEFINED = /Deno|\$meta/;
/** Only a bundler serves a `require`, and follows an `import()` or warns that it cannot. */
const LOADS_LATER = /\brequire\b|\bimport\s*[(/]/;
/** With only imports after it on its line, so that a longer specifier moves no code's column. */
const SPECIFIER = /\bfrom *["'](\w+)["'](?=(?:; *import [^;\n]*)*;? *$)/gm;
/** esbuild prints a real import without the space. */
const URL_IN_STRING = /from \\?"file:/;

/** esbuild would pass a longer text through a temporary file, which others can read. */
const MAX_TRANSFORM_LENGTH = 1024 * 1024;

/**
 * Builds a plugin that imports only what toolbay and the runtime provide, as most do. That takes one message
 * to esbuild, where resolving and loading by callback take four. Undefined in every other case, errors too,
 * so that the full build stays the only one that reports anything.
 */
export async function buildSingleFile(
  options: BuildOptions,
  path: string,
  source: Source,
  request: BuildRequest,
): Promise<Built | undefined> {
  const { provided, inputs } = request;
  const contents = `${source.contents}`;
  // Only a guess, which saves a wasted build. A comment can hide an import here, but not in the output.
  if (!importsOnly(Object.keys(provided), contents)) return undefined;
  const ifClosed = (built: Built | undefined): Built | undefined =>
    built && importsOnly(Object.values(provided), built.code) ? built : undefined;

  // Any define makes esbuild rebuild its table of globals, which is a third of so small a build.
  const define = DEFINED.test(contents) ? options.define : undefined;
  // With no imports to map, a tsconfig changes only classes. Without one, each call has fewer files to check.
  const hasClass = contents.includes("class");
  const isPlain =
    !define && !hasClass && !LOADS_LATER.test(contents) && contents.length < MAX_TRANSFORM_LENGTH;
  const compiled = isPlain ? ifClosed(await compileWithUrls(path, source, request)) : undefined;
  if (compiled) return compiled;

  const tsconfig = hasClass ? findTsconfig(path, inputs) : undefined;
  const stdin = { contents, loader: source.loader, sourcefile: path };
  const result = await ifClean(
    runBuild({ ...options, stdin, alias: provided, define, tsconfig, external: ["file:*"] }),
  );
  return ifClosed(result && withSource(builtOf(result), path));
}

/** Without a bundler there are no aliases, so the provided modules' URLs go into the text. */
async function compileWithUrls(
  path: string,
  source: Source,
  { projectRoot, provided }: BuildRequest,
): Promise<Built | undefined> {
  const contents = `${source.contents}`.replace(SPECIFIER, (clause, name) =>
    Object.hasOwn(provided, name) ? `from ${JSON.stringify(provided[name])}` : clause,
  );
  const built = await compile(projectRoot, path, { ...source, contents });
  return built && !URL_IN_STRING.test(built.code) ? built : undefined;
}

function importsOnly(allowed: string[], code: string): boolean {
  return [...code.matchAll(IMPORT)].every(
    ([statement, specifier = ""]) =>
      specifier.startsWith("node:") || (allowed.includes(specifier) && !statement.startsWith("require")),
  );
}
