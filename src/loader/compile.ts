/**
 * Compiles a file without bundling it. Most of a small file's cost is esbuild's own set-up, so one alone takes
 * the lighter transform API, and those that are asked for together share one build. Both give the same code.
 */
import { basename } from "node:path";
import type { Plugin } from "esbuild";
import pLimit from "p-limit";
import { type Built, ifClean, OUTPUT, runBuild, runTransform } from "./esbuild-service.ts";
import { withSource } from "./source-map.ts";
import type { Source } from "./sources.ts";

/** The next batch is built while the definitions of this one are read. */
const MAX_BATCH = 128;

interface Batch {
  sources: Map<string, Source>;
  /** By path. A file that is missing here has to be compiled alone. */
  results: Promise<Map<string, Built>>;
}

/** Those that still take files, by project. */
const open = new Map<string, Batch>();
const inTurn = pLimit(2);

/** Undefined on an error or a warning. */
export async function compile(projectRoot: string, path: string, source: Source): Promise<Built | undefined> {
  return (await compileInBatch(projectRoot, path, source)) ?? (await compileAlone(path, source));
}

async function compileAlone(path: string, { contents, loader }: Source): Promise<Built | undefined> {
  const built = await ifClean(runTransform(`${contents}`, { ...OUTPUT, loader, sourcefile: path }));
  return built && withSource(built, path);
}

async function compileInBatch(projectRoot: string, path: string, source: Source): Promise<Built | undefined> {
  let batch = open.get(projectRoot);
  // Two hosts of one process may have read different texts of one file.
  if (!batch || batch.sources.size === MAX_BATCH || batch.sources.has(path)) {
    const sources = new Map<string, Source>();
    const results = Promise.resolve().then(() => {
      open.delete(projectRoot);
      return sources.size > 1 ? inTurn(() => compileTogether(projectRoot, sources)) : new Map();
    });
    batch = { sources, results };
    open.set(projectRoot, batch);
  }
  batch.sources.set(path, source);
  return (await batch.results).get(path);
}

async function compileTogether(
  projectRoot: string,
  sources: Map<string, Source>,
): Promise<Map<string, Built>> {
  const entryPoints = Array.from(sources.keys(), (path, index) => ({ in: path, out: `${index}` }));
  const supply: Plugin = {
    name: "sources",
    setup: (build) => build.onLoad({ filter: /./ }, ({ path }) => sources.get(path) ?? { errors: [{}] }),
  };
  const result = await ifClean(
    runBuild({
      ...OUTPUT,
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
