/** What front ends can learn of a project, or do to it, without a host and so without running a plugin. */
import { pluginDirs } from "../config/plugin-settings.ts";
import type { Config } from "../config/schema.ts";
import { discover } from "../loader/discover.ts";

export { requestReconnect } from "../editor/reconnect.ts";
export { idOfName } from "../loader/discover.ts";
export { findDeno, HOST_RUNTIME, onPath } from "../runner/executables.ts";

/** Each plugin's entry file, by id. */
export function pluginFiles(projectRoot: string, config: Config): Map<string, string> {
  return discover(projectRoot, pluginDirs(projectRoot, config)).files;
}

/** Rejects if esbuild does not run on this machine. */
export async function checkBundler(): Promise<void> {
  await (await import("../loader/bundle.ts")).warmUpBundler();
}
