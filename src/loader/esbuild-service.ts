import * as esbuild from "esbuild";
import pLimit from "p-limit";
import { messageOf } from "../api/fault.ts";

export type BuildOptions = esbuild.BuildOptions & { write: false };
export type BuildResult = esbuild.BuildResult<BuildOptions>;

/** What a build gives for one entry. */
export interface Built {
  code: string;
  sourceMap: string;
  warnings: esbuild.Message[];
}

/** What every plugin comes out as, by whichever route. */
export const OUTPUT = {
  format: "esm",
  platform: "node",
  // What Node 20 cannot parse. A `target` would say the same, but has esbuild go through all its tables.
  supported: { decorators: false, using: false },
  minifyWhitespace: true,
  legalComments: "none",
  sourcemap: "external",
  sourcesContent: false,
  logLevel: "silent",
} satisfies esbuild.CommonOptions;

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

/** For a quick route, which leaves it to the full build to report an error or a warning. */
export async function ifClean<Result extends Pick<Built, "warnings">>(
  build: Promise<Result>,
): Promise<Result | undefined> {
  const result = await build.catch(() => undefined);
  return result?.warnings.length === 0 ? result : undefined;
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
