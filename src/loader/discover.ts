import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, sep } from "node:path";
import { messageOf } from "../api/fault.ts";
import { isFile } from "../config/inputs.ts";
import { displayPath } from "../config/paths.ts";
import { pluginDirs } from "../config/plugin-settings.ts";
import type { Config } from "../config/schema.ts";

const MAX_PLUGINS = 10_000;

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];
const NOT_A_PLUGIN = /^[_.]|[._]test\.|\.d\.m?ts$|^node_modules$/;

export interface Discovery {
  /** Each plugin's entry file, by id. */
  files: Map<string, string>;
  /** Subfolders of the plugin folders: each is a plugin, or becomes one when it gains an index file. */
  folders: string[];
  warnings: string[];
}

/** Where a plugin's entry file may be. The first that exists is it. */
export function entryCandidates(dirs: readonly string[], id: string): string[] {
  const stems = dirs.flatMap((dir) => [`${dir}${sep}${id}`, `${dir}${sep}${id}${sep}index`]);
  return stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));
}

export function idOfFile(file: string): string {
  const stem = basename(file, extname(file));
  return stem === "index" ? basename(dirname(file)) : stem;
}

/** The id that a file or folder of this name, directly in a plugin folder, would have. */
export function idOfName(name: string, isFolder: boolean): string | undefined {
  if (NOT_A_PLUGIN.test(name)) return undefined;
  if (isFolder) return name;
  const extension = extname(name);
  return EXTENSIONS.includes(extension) ? name.slice(0, -extension.length) : undefined;
}

/** Each plugin's entry file, by id. */
export function pluginFiles(projectRoot: string, config: Config): Map<string, string> {
  return discover(projectRoot, pluginDirs(projectRoot, config)).files;
}

export function discover(projectRoot: string, dirs: readonly string[]): Discovery {
  const found: Discovery = { files: new Map(), folders: [], warnings: [] };
  const show = (path: string): string => displayPath(projectRoot, path);
  const claim = (id: string, file: string): void => {
    const rival = found.files.get(id);
    if (rival === undefined) return void found.files.set(id, file);
    const [winner = file, loser = rival] = entryCandidates(dirs, id).filter(
      (path) => path === file || path === rival,
    );
    found.files.set(id, winner);
    found.warnings.push(
      `${show(loser)} is ignored: ${show(winner)} has the same plugin id, "${id}". Rename one.`,
    );
  };

  for (const dir of dirs) {
    for (const entry of readFolder(dir, show(dir), found.warnings)) {
      const path = `${dir}${sep}${entry.name}`;
      const isFolder = entry.isSymbolicLink() ? leadsToFolder(path) : entry.isDirectory();
      const id = isFolder === undefined ? undefined : idOfName(entry.name, isFolder);
      if (id === undefined) continue;
      if (found.files.size === MAX_PLUGINS) {
        found.warnings.push(
          `Only ${MAX_PLUGINS} plugins are loaded: ${show(path)} and those after it are not.`,
        );
        return found;
      }
      if (isFolder) found.folders.push(path);
      for (const file of isFolder ? indexFiles(path) : [path]) claim(id, file);
    }
  }
  return found;
}

function indexFiles(folder: string): string[] {
  return EXTENSIONS.map((extension) => `${folder}${sep}index${extension}`).filter(isFile);
}

/** Undefined for a link that leads nowhere. */
function leadsToFolder(link: string): boolean | undefined {
  try {
    return statSync(link).isDirectory();
  } catch {
    return undefined;
  }
}

function readFolder(dir: string, shown: string, warnings: string[]): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    warnings.push(
      (error as NodeJS.ErrnoException).code === "ENOENT"
        ? `The plugin folder ${shown} does not exist. It is picked up when it appears.`
        : `The plugin folder ${shown} cannot be read: ${messageOf(error)}`,
    );
    return [];
  }
}
