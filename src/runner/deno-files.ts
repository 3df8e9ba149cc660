import { readdirSync, rmSync, statSync } from "node:fs";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { digest } from "../config/inputs.ts";
import { statePath, writeStateFile } from "../config/state-dir.ts";

/** The project's files that decide what Deno downloads. */
export interface DenoFiles {
  lock?: { path: string; text: string };
  npmrc?: string;
}

/** Deno reads its copies as it starts, so those of this age are no process's any more. */
const SPENT_MS = 60_000;

/** Deno rewrites the lock file that it is given, so each process starts from fresh copies of the user's files. */
export function fileFlags(projectRoot: string, { lock, npmrc }: DenoFiles): string[] {
  // The loader has applied the import map, and a config would make Deno write a lock file beside it.
  if (!lock && !npmrc) return ["--no-config", "--no-lock"];
  const copy = (name: string, text: string): string => {
    const file = `deno/${digest(JSON.stringify([lock, npmrc]))}/${name}`;
    writeStateFile(projectRoot, file, text);
    return statePath(projectRoot, file);
  };
  try {
    if (npmrc) copy(".npmrc", npmrc);
    const flags = [
      // Deno looks for an .npmrc only beside a config.
      npmrc ? `--config=${copy("deno.json", "{}")}` : "--no-config",
      lock ? `--lock=${copy("deno.lock", lock.text)}` : "--no-lock",
    ];
    pruneCopies(projectRoot);
    return flags;
  } catch (error) {
    // Without its .npmrc, a private package would be looked for in the public registry.
    if (npmrc?.includes("registry")) {
      const message = `Deno needs a copy of .npmrc in .toolbay/: ${messageOf(error)}`;
      const hint = "Make the project writable, or move these settings to the .npmrc in your home folder.";
      throw new ToolbayError({ code: "LOAD_FAILED", message, hint });
    }
    // A read-only project has no room for a copy. Frozen, the original is not written to.
    return ["--no-config", ...(lock ? [`--lock=${lock.path}`, "--frozen"] : ["--no-lock"])];
  }
}

function pruneCopies(projectRoot: string): void {
  for (const name of readdirSync(statePath(projectRoot, "deno"))) {
    const dir = statePath(projectRoot, "deno", name);
    const stats = statSync(dir, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > SPENT_MS) rmSync(dir, { recursive: true, force: true });
  }
}
