import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import process from "node:process";
import { ToolbayError } from "../api/fault.ts";
import { isFile } from "../config/inputs.ts";
import { ancestors, resolvePath } from "../config/paths.ts";

export type Runtime = "node" | "deno";

export const HOST_RUNTIME: Runtime = process.versions.deno ? "deno" : "node";

const EXE = process.platform === "win32" ? ".exe" : "";

/** Only a pass is remembered, so that an upgrade is noticed. */
const recentEnough = new Set([process.execPath]);

export function findNode(): string {
  const found = HOST_RUNTIME === "node" ? process.execPath : onPath("node")[0];
  if (found) return found;
  throw new ToolbayError({
    code: "RUNTIME_MISSING",
    message: "This plugin is set to run on Node, which is not on PATH",
    hint: 'Install Node 20.19 or later, or remove its "runtime" from the config.',
  });
}

export function findDeno(projectRoot: string, denoPath: string | undefined): string {
  const places =
    denoPath === undefined
      ? usualPlaces(projectRoot)
      : [resolvePath(projectRoot, denoPath), ...onPath(denoPath)];
  const found = places.find(isFile);
  if (!found)
    throw denoMissing(denoPath ? `which is not at ${denoPath} ("denoPath")` : "which was not found");
  const command = unwrapLauncher(found);
  if (!recentEnough.has(command)) {
    const { stdout } = spawnSync(command, ["--version"], {
      encoding: "utf8",
      timeout: 5000,
      windowsHide: true,
    });
    const old = /^deno ([01]\.\S+)/.exec(stdout)?.[1];
    if (old) throw denoMissing(`but ${command} is Deno ${old}`);
    recentEnough.add(command);
  }
  return command;
}

function usualPlaces(projectRoot: string): string[] {
  if (HOST_RUNTIME === "deno") return [process.execPath];
  return [
    ...ancestors(projectRoot).map((dir) => join(dir, "node_modules", "deno", "bin.cjs")),
    ...onPath("deno"),
    // Where Deno's installer puts it. A client started from the desktop lacks the shell's PATH.
    join(homedir(), ".deno", "bin", `deno${EXE}`),
  ];
}

/** Every copy of a program on PATH, in order. */
export function onPath(name: string, extensions = [EXE]): string[] {
  const dirs = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return dirs.flatMap((dir) => extensions.map((extension) => resolve(dir, name + extension))).filter(isFile);
}

/** The npm package's command is a Node script, which would not pass the IPC channel on to Deno. */
function unwrapLauncher(command: string): string {
  const script = realpathSync(command);
  if (!script.endsWith("bin.cjs")) return command;
  const { platform, arch } = process;
  const builds = ["", "-glibc", "-musl"].map((libc) => join("@deno", `${platform}-${arch}${libc}`));
  const folders = [".", ...builds.flatMap((build) => [join("..", build), join("node_modules", build)])];
  const binary = folders.map((dir) => join(dirname(script), dir, `deno${EXE}`)).find(isFile);
  if (!binary) throw denoMissing(`but ${dirname(script)} has no build for this system`);
  return binary;
}

function denoMissing(reason: string): ToolbayError {
  return new ToolbayError({
    code: "RUNTIME_MISSING",
    message: `This plugin needs Deno 2, ${reason}`,
    hint: 'Install it with "npm install --save-dev deno" or from https://deno.com, or set "denoPath" in the config.',
  });
}
