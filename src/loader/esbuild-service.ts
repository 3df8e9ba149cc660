import * as esbuild from "esbuild";
import pLimit from "p-limit";
import { messageOf } from "../api/fault.ts";

export type BuildOptions = esbuild.BuildOptions & { write: false };
/** What every route takes, so that all give code of one kind. */
export type CodeOptions = esbuild.CommonOptions;
type BuildResult = esbuild.BuildResult<BuildOptions>;

/** What a build gives for one entry. */
export interface Built {
  code: string;
  sourceMap: string;
  warnings: esbuild.Message[];
  /** Text that went into the first line after the map was made. */
  insertions?: { column: number; length: number }[];
}

export function builtOf({ outputFiles, warnings }: BuildResult): Built {
  const [sourceMap = "", code = ""] = outputFiles.map((file) => file.text);
  return { code, sourceMap, warnings };
}

export function runBuild(options: BuildOptions): Promise<BuildResult> {
  return askService(() => esbuild.build(options));
}

export async function runTransform(contents: string, options: esbuild.TransformOptions): Promise<Built> {
  const { code, map, warnings } = await askService(() => esbuild.transform(contents, options));
  return { code, sourceMap: map, warnings };
}

// Enough to keep the service busy. More would only hold memory during a first start.
const limit = pLimit(8);

let restart: Promise<void> = Promise.resolve();

/** Survives the death of esbuild's service process. */
function askService<Result>(ask: () => Promise<Result>): Promise<Result> {
  return limit(async () => {
    const seen = restart;
    try {
      return await ask();
    } catch (error) {
      if (!/The service (was stopped|is no longer running)/.test(`${error}`)) throw error;
      // Builds that failed together share one restart, or each would stop the others' new service.
      if (restart === seen) restart = esbuild.stop();
      await restart;
      return await ask();
    }
  });
}

/** For a plugin's callbacks. esbuild places a returned error at the author's import, and a thrown one in our code. */
export function returningErrors<Args, Result>(
  callback: (args: Args) => Result | Promise<Result>,
): (args: Args) => Promise<Result | { errors: esbuild.PartialMessage[] }> {
  return async (args) => {
    try {
      return await callback(args);
    } catch (error) {
      return { errors: [{ text: messageOf(error), detail: error }] };
    }
  };
}
