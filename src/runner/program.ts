import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { VERSION } from "../api/version.ts";
import { packagePath } from "../config/package-path.ts";
import { providedBeside } from "../plugin-process/messages.ts";

/** The built program that runs in every plugin process. */
export interface Program {
  dir: string;
  main: string;
  /** The URLs of the modules that resolve in any project, by specifier. */
  provided: Record<string, string>;
  /** Differs whenever what was cached under another could be wrong. */
  id: string;
}

export async function locateProgram(): Promise<Program> {
  const isSource = import.meta.url.endsWith(".ts");
  // Not in `.toolbay/`, which is closed to the restricted plugins of this checkout.
  const dir = packagePath(isSource ? "node_modules/.cache/toolbay" : "dist/runtime");
  // Node 20 cannot run TypeScript, so a host that runs from source builds the program for it.
  if (isSource) await (await import("./program-build.ts")).buildProgram(dir);
  const main = join(dir, "main.mjs");
  return {
    dir,
    main,
    provided: providedBeside(pathToFileURL(main).href),
    id: [VERSION, dir, readFileSync(join(dir, "build-id"), "utf8")].join(),
  };
}
