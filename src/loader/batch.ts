/** Most of a small file's build is esbuild's own set-up, so files that are asked for together share one. */
import { basename } from "node:path";
import type { Plugin } from "esbuild";
import pLimit from "p-limit";
import { type BuildOptions, type BuildResult, type Built, builtOf, runEsbuild } from "./esbuild-service.ts";
import type { Source } from "./sources.ts";

/** The next batch is built while the definitions of this one are read. */
const MAX_BATCH = 128;

interface Batch {
  sources: Map<string, Source>;
  /** By path. A file that is missing here has to be built alone. */
  results: Promise<Map<string, Built>>;
}

/** Those that still take files, by their options. */
const open = new Map<string, Batch>();
const inTurn = pLimit(2);

/** As `buildAlone`, without a tsconfig.json. */
export async function buildInBatch(
  options: BuildOptions,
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
      return sources.size > 1 ? inTurn(() => buildTogether(options, sources)) : new Map();
    });
    batch = { sources, results };
    open.set(key, batch);
  }
  batch.sources.set(path, source);
  return (await batch.results).get(path) ?? (await buildAlone(options, path, source));
}

/** Builds one file and follows none of its imports. Undefined if that gives an error or a warning. */
export async function buildAlone(
  options: BuildOptions,
  path: string,
  { contents = "", loader }: Source,
): Promise<Built | undefined> {
  const result = await buildCleanly({ ...options, stdin: { contents, loader, sourcefile: path } });
  return result && builtOf(result);
}

async function buildTogether(
  options: BuildOptions,
  sources: Map<string, Source>,
): Promise<Map<string, Built>> {
  const entryPoints = Array.from(sources.keys(), (path, index) => ({ in: path, out: `${index}` }));
  const supply: Plugin = {
    name: "sources",
    setup: (build) => build.onLoad({ filter: /./ }, ({ path }) => sources.get(path) ?? { errors: [{}] }),
  };
  const result = await buildCleanly({
    ...options,
    entryPoints,
    plugins: [supply],
    outfile: undefined,
    outdir: options.absWorkingDir,
    // Links once, and not once for each entry.
    splitting: true,
    // As for a file that is built alone, none is looked for.
    tsconfigRaw: {},
  });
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

async function buildCleanly(options: BuildOptions): Promise<BuildResult | undefined> {
  const result = await runEsbuild(options).catch(() => undefined);
  return result?.warnings.length === 0 ? result : undefined;
}
