/**
 * Compiles a file without bundling it. Most of a small file's cost is esbuild's own set-up, so one alone takes
 * the lighter transform API, and those that are asked for together share one build. All give the same code.
 */
import { basename } from "node:path";
import type { Plugin } from "esbuild";
import pLimit from "p-limit";
import { type Built, builtOf, type CodeOptions, runBuild, runTransform } from "./esbuild-service.ts";
import { bundlePath } from "./source-map.ts";
import type { Source } from "./sources.ts";

/** The next batch is built while the definitions of this one are read. */
const MAX_BATCH = 128;
/** The transform API would pass a longer text through a temporary file, which others can read. */
const MAX_TRANSFORM_LENGTH = 1024 * 1024;

export interface CompileOptions {
  code: CodeOptions;
  projectRoot: string;
  tsconfig?: string;
}

interface Batch {
  sources: Map<string, Source>;
  /** By path. A file that is missing here has to be compiled alone. */
  results: Promise<Map<string, Built>>;
}

/** Those that still take files, by their options. */
const open = new Map<string, Batch>();
const inTurn = pLimit(2);

/** As `compileAlone`, without a tsconfig.json. */
export async function compileInBatch(
  options: CompileOptions,
  path: string,
  source: Source,
): Promise<Built | undefined> {
  const key = JSON.stringify(options);
  let batch = open.get(key);
  // Two hosts of one process may have read different texts of one file.
  if (!batch || batch.sources.size === MAX_BATCH || batch.sources.has(path)) {
    const sources = new Map<string, Source>();
    const results = Promise.resolve().then(() => {
      open.delete(key);
      return sources.size > 1 ? inTurn(() => compileTogether(options, sources)) : new Map();
    });
    batch = { sources, results };
    open.set(key, batch);
  }
  batch.sources.set(path, source);
  return (await batch.results).get(path) ?? (await compileAlone(options, path, source));
}

/** Undefined if that gives an error or a warning. */
export async function compileAlone(
  { code, projectRoot, tsconfig }: CompileOptions,
  path: string,
  { contents = "", loader }: Source,
): Promise<Built | undefined> {
  if (!tsconfig && contents.length <= MAX_TRANSFORM_LENGTH)
    return await ifClean(runTransform(`${contents}`, { ...code, loader, sourcefile: path }));
  const stdin = { contents, loader, sourcefile: path };
  const outfile = bundlePath(projectRoot);
  return await ifClean(runBuild({ ...code, stdin, tsconfig, outfile, write: false }).then(builtOf));
}

async function compileTogether(
  { code, projectRoot }: CompileOptions,
  sources: Map<string, Source>,
): Promise<Map<string, Built>> {
  const entryPoints = Array.from(sources.keys(), (path, index) => ({ in: path, out: `${index}` }));
  const supply: Plugin = {
    name: "sources",
    setup: (build) => build.onLoad({ filter: /./ }, ({ path }) => sources.get(path) ?? { errors: [{}] }),
  };
  const result = await ifClean(
    runBuild({
      ...code,
      entryPoints,
      plugins: [supply],
      absWorkingDir: projectRoot,
      outdir: projectRoot,
      write: false,
      // Links once, and not once for each entry.
      splitting: true,
      // As for a file alone, none is looked for.
      tsconfigRaw: {},
    }),
  );
  // Any more files are chunks, such as one for esbuild's helpers, which all the others then import.
  if (result?.outputFiles.length !== sources.size * 2) return new Map();
  const texts = new Map(result.outputFiles.map(({ path, text }) => [basename(path), text]));
  const textOf = (name: string): string => texts.get(name) ?? "";
  return new Map(
    entryPoints.map(({ in: path, out }) => [
      path,
      { code: textOf(`${out}.js`), sourceMap: textOf(`${out}.js.map`), warnings: [] },
    ]),
  );
}

async function ifClean<Result extends Pick<Built, "warnings">>(
  build: Promise<Result>,
): Promise<Result | undefined> {
  const result = await build.catch(() => undefined);
  return result?.warnings.length === 0 ? result : undefined;
}
