import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { digest, type Glance } from "../config/inputs.ts";
import { displayPath } from "../config/paths.ts";
import { isEnabled, pluginDirs, pluginEntry, pluginSettings } from "../config/plugin-settings.ts";
import { didYouMean } from "../config/suggest.ts";
import { type Discovery, discover, idOfFile } from "../loader/discover.ts";
import { compare } from "../registry/registry.ts";
import { isBare } from "./attempt.ts";
import { HOST_SOURCE } from "./log.ts";
import { type Neighbours, Plugin } from "./plugin.ts";
import type { PluginStatus } from "./types.ts";
import type { Source, Workshop } from "./workshop.ts";

/** Every plugin of the project, kept in step with the plugin folders and the config. */
export class PluginSet implements Neighbours {
  readonly busy = new Set<Plugin>();
  dirs: string[] = [];
  discovery: Discovery = { files: new Map(), folders: [], warnings: [] };
  readonly events = new EventEmitter<{ scanned: []; reloaded: [plugin: Plugin] }>();

  readonly #plugins = new Map<string, Plugin>();
  readonly #workshop: Workshop;
  readonly #files: string[] | undefined;
  /** That of a plugin which the config does not name. Most share it, and it is worked out once. */
  #usualSource: Source | undefined;
  #isClosed = false;

  constructor(workshop: Workshop, files: string[] | undefined) {
    this.#workshop = workshop;
    this.#files = files?.map((file) => resolve(workshop.services.projectRoot, file));
  }

  all(): Plugin[] {
    return [...this.#plugins.values()];
  }

  /** Takes in a new config. A scan then acts on it. */
  configure(): void {
    const { projectRoot, config } = this.#workshop.services;
    this.#usualSource = undefined;
    this.dirs = this.#files ? [] : pluginDirs(projectRoot, config.current);
    for (const plugin of this.#plugins.values()) plugin.configure(this.#sourceOf(plugin.id));
  }

  /** Starts whatever reloads are due, and gives the plugins that are not yet up to date. */
  scan(): Plugin[] {
    if (this.#isClosed) return [];
    this.#discover();
    for (const id of this.discovery.files.keys()) {
      if (!this.#plugins.has(id)) this.#plugins.set(id, new Plugin(this.#sourceOf(id), this.#workshop, this));
    }
    const glance: Glance = new Map();
    const due: Plugin[] = [];
    for (const plugin of this.#plugins.values()) {
      if (this.busy.has(plugin) || plugin.isStale(glance)) due.push(plugin);
      else if (!this.discovery.files.has(plugin.id)) this.#dropIfGone(plugin);
    }
    for (const plugin of due) void plugin.refresh();
    this.events.emit("scanned");
    return due;
  }

  /** Takes in every finished save, except those whose own code is slow to load. */
  async rescan(): Promise<void> {
    await this.#workshop.services.config.refresh();
    await Promise.all(this.scan().map((plugin) => plugin.refreshPromptly()));
  }

  async settle(): Promise<void> {
    await this.#workshop.services.config.refresh();
    await Promise.all(this.scan().map((plugin) => plugin.refresh()));
    await this.confirm();
  }

  async confirm(): Promise<void> {
    await Promise.all(this.all().map((plugin) => plugin.confirm()));
  }

  departures(): Promise<unknown> {
    const isLeaving = ({ serving, source }: Plugin): boolean | undefined =>
      serving.version && !(source.isEnabled && existsSync(serving.version.parts.entry));
    const holders = this.all().filter((plugin) => this.busy.has(plugin) || plugin.serving.instance);
    return Promise.all(
      holders.map((plugin) => (isLeaving(plugin) ? plugin.refresh() : plugin.serving.stopped)),
    );
  }

  onReloaded(plugin: Plugin): void {
    this.events.emit("reloaded", plugin);
  }

  status(): PluginStatus[] {
    return this.all()
      .filter((plugin) => !(plugin.isAbsent && plugin.source.isEnabled))
      .sort((a, b) => compare(a.id, b.id))
      .map((plugin) => this.#statusOf(plugin));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.all().map((plugin) => plugin.close()));
  }

  #discover(): void {
    const { projectRoot, config, log } = this.#workshop.services;
    const found: Discovery = this.#files
      ? { files: new Map(this.#files.map((file) => [idOfFile(file), file])), folders: [], warnings: [] }
      : discover(projectRoot, this.dirs);
    for (const id of this.#files ? [] : Object.keys(config.current.plugins)) {
      if (found.files.has(id) || found.files.has(id.normalize("NFD"))) continue;
      const guess = didYouMean(id, found.files.keys()) ?? "";
      found.warnings.push(`The config has settings for "${id}", but no plugin has that id. ${guess}`.trim());
    }
    for (const warning of found.warnings) {
      if (!this.discovery.warnings.includes(warning)) log.write(HOST_SOURCE, "warn", warning);
    }
    this.discovery = found;
  }

  /** Where file names ignore case, a plugin still finds its file after `Foo.ts` has become `foo.ts`. */
  #dropIfGone(plugin: Plugin): void {
    const twin = (id: string): boolean => id.toLowerCase() === plugin.id.toLowerCase();
    if (!plugin.isAbsent && ![...this.discovery.files.keys()].some(twin)) return;
    this.#plugins.delete(plugin.id);
    void plugin.close();
  }

  #sourceOf(id: string): Source {
    const { projectRoot, config } = this.#workshop.services;
    const file = this.#files?.find((path) => idOfFile(path) === id);
    const isUsual = file === undefined && Object.keys(pluginEntry(config.current, id)).length === 0;
    if (isUsual && this.#usualSource) return { ...this.#usualSource, id };
    const place = file === undefined ? { dirs: this.dirs } : { file };
    const terms = {
      isEnabled: isEnabled(config.current, id),
      place,
      settings: pluginSettings(projectRoot, config.current, id),
    };
    const source = { ...terms, id, key: digest(JSON.stringify([terms, config.current.denoPath])) };
    if (isUsual) this.#usualSource = source;
    return source;
  }

  #statusOf(plugin: Plugin): PluginStatus {
    const { projectRoot, registry } = this.#workshop.services;
    const { id, source, failure, serving } = plugin;
    const parts = serving.version?.parts;
    const exportsNothing = serving.definitions && isBare(serving.definitions);
    return {
      id,
      file: displayPath(projectRoot, this.discovery.files.get(id) ?? parts?.entry ?? id),
      state: !source.isEnabled ? "disabled" : plugin.isLoading ? "loading" : stateOf(plugin),
      version: parts?.hash.slice(0, 8),
      runtime: parts?.launch.runtime,
      pid: serving.instance?.pid,
      tools: registry.toolsOf(plugin),
      error: failure?.fault ?? serving.fault,
      warnings: [...(parts?.bundle.warnings ?? []), ...(exportsNothing ? [EXPORTS_NOTHING] : [])],
    };
  }
}

const EXPORTS_NOTHING =
  "It exports no definition. Export what defineTool returns; start a helper's name with _.";

function stateOf({ failure, serving }: Plugin): PluginStatus["state"] {
  if (failure) return serving.version ? "stale" : "failed";
  if (!serving.version) return "loading";
  return serving.instance ? "running" : "idle";
}
