import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { ToolbayError } from "../api/fault.ts";
import { ancestors, resolvePath } from "../config/paths.ts";

export type Runtime = "node" | "deno";

export const HOST_RUNTIME: Runtime = process.versions.deno ? "deno" : "node";

const EXE = process.platform === "win32" ? ".exe" : "";

export function findNode(): string {
  const found = HOST_RUNTIME === "node" ? process.execPath : onPath(`node${EXE}`);
  if (found) return found;
  throw new ToolbayError({
    code: "RUNTIME_MISSING",
    message: "This plugin is set to run on Node, which is not on PATH",
    hint: 'Install Node 20.19 or later, or remove its "runtime" from the config.',
  });
}

/** The setting; else the host's own Deno, the project's `deno` package, or the one on PATH. */
export function findDeno(projectRoot: string, denoPath: string | undefined): string {
  const found =
    denoPath === undefined
      ? HOST_RUNTIME === "deno"
        ? process.execPath
        : (inPackages(projectRoot) ?? onPath(`deno${EXE}`))
      : [resolvePath(projectRoot, denoPath), onPath(denoPath)].find((path) => path && existsSync(path));
  if (found) return unwrapLauncher(found);
  throw new ToolbayError({
    code: "RUNTIME_MISSING",
    message: `This plugin needs Deno 2, which ${denoPath ? `is not at ${denoPath} ("denoPath")` : "was not found"}`,
    hint: 'Install it with "npm install --save-dev deno" or from https://deno.com, or set "denoPath" in the config.',
  });
}

function onPath(name: string): string | undefined {
  const dirs = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return dirs.map((dir) => join(dir, name)).find((path) => existsSync(path));
}

function inPackages(projectRoot: string): string | undefined {
  return ancestors(projectRoot)
    .map((dir) => join(dir, "node_modules", "deno", "bin.cjs"))
    .find((path) => existsSync(path));
}

/** The npm package's command is a Node script, which would not pass the IPC channel on to Deno. */
function unwrapLauncher(command: string): string {
  const script = realpathSync(command);
  if (!script.endsWith("bin.cjs")) return command;
  const { platform, arch } = process;
  const builds = ["", "-glibc", "-musl"].map((libc) => join("@deno", `${platform}-${arch}${libc}`));
  const folders = [".", ...builds.flatMap((build) => [join("..", build), join("node_modules", build)])];
  return (
    folders.map((dir) => join(dirname(script), dir, `deno${EXE}`)).find((path) => existsSync(path)) ?? command
  );
}
