import { privateDirs } from "./grants.ts";
import { isInside, resolvePath } from "./paths.ts";
import { type Config, DEFAULT_MEMORY_MB, type Permissions } from "./schema.ts";

type PluginEntry = Config["plugins"][string];

/** All that the config says of how one plugin is built and run. A change to any of it restarts the plugin. */
export interface PluginSettings {
  options: Record<string, unknown>;
  env: Record<string, string>;
  runtime: "auto" | "node" | "deno";
  maxMemoryMb: number;
  preload: string[];
  /** Absent when the plugin has the user's rights. */
  restriction?: { permissions: Permissions; pluginDirs: string[]; privateDirs: string[] };
}

export function pluginDirs(projectRoot: string, config: Config): string[] {
  return [...new Set(config.pluginDirs.map((dir) => resolvePath(projectRoot, dir)))];
}

/** The plugin folders inside the project. */
export function ownPluginDirs(projectRoot: string, config: Config): string[] {
  return pluginDirs(projectRoot, config).filter((dir) => isInside(projectRoot, dir));
}

export function pluginEntry(config: Config, id: string): PluginEntry {
  // macOS may spell a Korean or accented file name in decomposed form.
  const name = Object.hasOwn(config.plugins, id) ? id : id.normalize();
  return (Object.hasOwn(config.plugins, name) && config.plugins[name]) || {};
}

export function isEnabled(config: Config, id: string): boolean {
  return pluginEntry(config, id).enabled ?? config.enableByDefault;
}

export function pluginSettings(projectRoot: string, config: Config, id: string): PluginSettings {
  const entry = pluginEntry(config, id);
  const { permissions = config.defaultPermissions } = entry;
  const restriction = permissions && {
    permissions,
    pluginDirs: pluginDirs(projectRoot, config),
    privateDirs: privateDirs(projectRoot, config),
  };
  return { ...unrestrictedSettings(entry), restriction };
}

/** An entry's settings apart from its permissions, with a default for each that it leaves out. */
export function unrestrictedSettings(entry: PluginEntry): PluginSettings {
  const { options = {}, env = {}, runtime = "auto", maxMemoryMb = DEFAULT_MEMORY_MB, preload = [] } = entry;
  return { options, env, runtime, maxMemoryMb, preload };
}
