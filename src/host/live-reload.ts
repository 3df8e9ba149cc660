import { basename, dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../api/fault.ts";
import { coalesce } from "../config/coalesce.ts";
import { CONFIG_FILE, NODE_MODULES } from "../config/paths.ts";
import { Dependants } from "../loader/dependants.ts";
import { idOfName } from "../loader/discover.ts";
import { firstWriteFilter } from "../loader/first-write.ts";
import { FolderWatcher } from "../loader/watcher.ts";
import { HOST_SOURCE } from "./log.ts";
import type { Plugin } from "./plugin.ts";
import type { PluginSet } from "./plugin-set.ts";
import type { Services } from "./services.ts";

/** Makes reloads prompt. Calls and lists check the files themselves, so a missed event only delays the news. */
export function watchProject(
  plugins: PluginSet,
  { projectRoot, config, log }: Services,
): () => Promise<void> {
  const configDir = dirname(join(projectRoot, CONFIG_FILE));
  const scanSoon = coalesce(async () => {
    await nextTurn();
    await config.refresh();
    plugins.scan();
  });

  const dependants = new Dependants<Plugin>();
  const isFirstWrite = firstWriteFilter();
  const watcher = new FolderWatcher({
    onPath(path, isFolder) {
      if (dirname(path) === configDir) void config.refresh();
      const affected = dependants.of(path);
      for (const plugin of affected) void plugin.refresh();
      if (affected.length === 0 && idOfName(basename(path), isFolder) !== undefined) void scanSoon();
    },
    onTouch(path) {
      const [plugin, ...others] = dependants.of(path);
      // Of many, the one that a call is about to ask for has to be built first.
      if (plugin && others.length === 0 && isFirstWrite(path)) void plugin.refresh();
    },
    onReady: () => void scanSoon(),
    onError: (error) =>
      log.write(HOST_SOURCE, "warn", `Watching failed, so saves load at the next call: ${messageOf(error)}`),
  });

  const followFolders = (): void =>
    watcher.watch(plugins, [configDir, ...plugins.dirs, ...plugins.discovery.folders]);
  const followInputs = (plugin: Plugin): void => {
    dependants.set(plugin, plugin.inputs?.stamps().map(([path]) => path) ?? []);
    const isOwn = (folder: string): boolean => !folder.includes(NODE_MODULES);
    watcher.watch(plugin, (plugin.inputs?.found() ?? []).map((path) => dirname(path)).filter(isOwn));
  };
  plugins.events.on("scanned", followFolders).on("reloaded", followInputs);
  followFolders();
  plugins.all().forEach(followInputs);

  return () => {
    plugins.events.removeAllListeners();
    return watcher.close();
  };
}
