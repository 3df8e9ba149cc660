/** The quick route, for a plugin that imports only what toolbay and the runtime provide, as most do. */
import type { BuildRequest } from "./bundle.ts";
import { compileAlone, compileInBatch } from "./compile.ts";
import type { Built, CodeOptions } from "./esbuild-service.ts";
import type { Source } from "./sources.ts";
import { findTsconfig } from "./tsconfig.ts";

/** It matches inside strings too, which only costs time. esbuild may number its `__require`. */
const IMPORT = /(?:\bfrom|\bimport(?:\s*\()?|require\d*\s*\()\s*["']([^"']*)/g;
/** As esbuild prints them. At the very start they cannot be part of a string. */
const LEADING_IMPORT = /(import[\w$ ,{}*]*)"([^"]*)";/gy;
/** Only the bundler serves a `require`, and follows an `import()` or warns that it cannot. Prose goes on with a word. */
const LOADS_LATER = /\brequire\b(?! \w)|\bimport\(/;

/**
 * Takes one message to esbuild, where resolving and loading by callback take four. Undefined if the program
 * needs the bundler, or has an error, so that the full build stays the only one that reports anything.
 */
export async function compileSingleFile(
  options: CodeOptions,
  path: string,
  source: Source,
  { projectRoot, provided, inputs }: BuildRequest,
): Promise<Built | undefined> {
  const contents = `${source.contents}`;
  // Any define makes esbuild rebuild its table of globals, which is a third of so small a build.
  const define = /Deno|\$meta/.test(contents) ? options.define : undefined;
  const hasClass = contents.includes("class");
  // With no imports to map, a tsconfig matters only to classes. Without one, each call has fewer files to check.
  const tsconfig = hasClass ? findTsconfig(path, inputs) : undefined;
  // A decorator needs esbuild's helpers, which would spoil a whole batch.
  const compile = hasClass ? compileAlone : compileInBatch;
  const settings = { code: { ...options, define }, projectRoot };
  let built = await compile({ ...settings, tsconfig }, path, source);
  // The word was only in a comment, which must not decide whether unused imports stay.
  if (tsconfig && built?.code.includes("class") === false) built = await compile(settings, path, source);
  if (!built || LOADS_LATER.test(built.code)) return undefined;
  const linked = withUrls(built, provided);
  return importsOnly(Object.values(provided), linked.code) ? linked : undefined;
}

/** Whether `code` shows no import but of the `allowed` and of Node's own modules. */
export function importsOnly(allowed: string[], code: string): boolean {
  return [...code.matchAll(IMPORT)].every(
    ([statement, specifier = ""]) =>
      specifier.startsWith("node:") || (allowed.includes(specifier) && !statement.startsWith("require")),
  );
}

function withUrls(built: Built, provided: Record<string, string>): Built {
  const insertions: Built["insertions"] = [];
  const code = built.code.replace(
    LEADING_IMPORT,
    (statement: string, clause: string, name: string, start: number) => {
      if (!Object.hasOwn(provided, name)) return statement;
      const linked = `${clause}${JSON.stringify(provided[name])};`;
      insertions.push({ column: start + clause.length + 1, length: linked.length - statement.length });
      return linked;
    },
  );
  return { ...built, code, insertions };
}
