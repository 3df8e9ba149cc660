import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import process from "node:process";
import { type Fault, ToolbayError } from "../api/fault.ts";

export const CONFIG_FILE = "config/toolbay.json";
export const LOCAL_CONFIG_FILE = "config/toolbay.local.json";
/** A path that includes this lies in an installed package. */
export const NODE_MODULES = `${sep}node_modules${sep}`;

/** The real path of `given`; without it, of the nearest folder upward with a config, else of this one. */
export function findProjectRoot(given?: string): string {
  const root =
    given === undefined ? (ancestors(process.cwd()).find(hasConfig) ?? ".") : resolvePath(".", given);
  if (!(existsSync(root) && statSync(root).isDirectory())) {
    throw new ToolbayError({
      code: "USAGE",
      message: `The project folder ${root} does not exist`,
      hint: "Give the folder that holds plugins/ and config/.",
    });
  }
  return realpathSync.native(root);
}

export function hasConfig(dir: string): boolean {
  return [CONFIG_FILE, LOCAL_CONFIG_FILE].some((file) => existsSync(join(dir, file)));
}

/** A path as the config writes it: relative to the project, absolute, or under `~`. */
export function resolvePath(projectRoot: string, path: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : resolve(projectRoot, path);
}

/** The folder and each one above it, nearest first. */
export function ancestors(dir: string): string[] {
  const parent = dirname(dir);
  return parent === dir ? [dir] : [dir, ...ancestors(parent)];
}

export function isInside(dir: string, path: string): boolean {
  const route = relative(dir, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

/** For people to read: relative inside the project, absolute outside it. */
export function displayPath(projectRoot: string, path: string): string {
  const absolute = resolve(projectRoot, path);
  if (!isInside(projectRoot, absolute)) return absolute;
  return relative(projectRoot, absolute).replaceAll(sep, "/") || ".";
}

export function withDisplayPath(projectRoot: string, fault: Fault): Fault {
  const { location } = fault;
  if (!location) return fault;
  return { ...fault, location: { ...location, file: displayPath(projectRoot, location.file) } };
}
