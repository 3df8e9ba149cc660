import { type Config, DEFAULT_MEMORY_MB, type Permissions } from "./schema.ts";

/** What the config says of one plugin's process. A change to any of it restarts the plugin. */
export interface PluginSettings {
  options: Record<string, unknown>;
  env: Record<string, string>;
  runtime: "auto" | "node" | "deno";
  maxMemoryMb: number;
  permissions: Permissions | undefined;
}

export function pluginEntry(config: Config, id: string): Config["plugins"][string] {
  // macOS may spell a Korean or accented file name in decomposed form.
  const name = [id, id.normalize()].find((spelling) => Object.hasOwn(config.plugins, spelling));
  return (name !== undefined && config.plugins[name]) || {};
}

export function isEnabled(config: Config, id: string): boolean {
  return pluginEntry(config, id).enabled ?? config.enableByDefault;
}

export function pluginSettings(config: Config, id: string): PluginSettings {
  const {
    options = {},
    env = {},
    runtime = "auto",
    maxMemoryMb = DEFAULT_MEMORY_MB,
    permissions = config.defaultPermissions,
  } = pluginEntry(config, id);
  return { options, env, runtime, maxMemoryMb, permissions };
}

/** The hint of a denial: the config line that would allow it. */
export function grantHint(id: string, permission: keyof Permissions, value: string | true): string {
  const grant = `"${permission}": ${value === true ? value : `[${JSON.stringify(value)}]`}`;
  const line = `"plugins": { ${JSON.stringify(id)}: { "permissions": { ${grant} } } }`;
  return `To allow it, add to config/toolbay.json: ${line}`;
}
