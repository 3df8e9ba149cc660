import { ToolbayError } from "../api/fault.ts";
import { digest, type Inputs } from "../config/inputs.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import type { Bundle } from "../loader/bundle.ts";
import { BuildCache } from "../loader/cache.ts";
import type { Definitions } from "../plugin-process/messages.ts";
import { HOST_RUNTIME } from "../runner/executables.ts";
import { type Launch, planLaunch, type Site, standardLaunch } from "../runner/launch.ts";
import { ProcessPool } from "../runner/pool.ts";
import type { Program } from "../runner/program.ts";
import { DefinitionReader } from "../runner/reader.ts";
import { HOST_CLOSED, type Services } from "./services.ts";
import { Spares } from "./spares.ts";
import type { HostOptions } from "./types.ts";
import { Version } from "./version.ts";

/** What is not cached by then is built again at the next start. */
const LAST_WRITES_MS = 500;

/** Where a plugin is to be found and how it is to run, as the config has it. */
export interface Source {
  id: string;
  isEnabled: boolean;
  /** Plugin folders to look in, or else the one file that it is. */
  place: { dirs: string[] } | { file: string };
  settings: PluginSettings;
  /** Changes with any of the above but the id. */
  key: string;
}

interface Known {
  version: Version;
  definitions: Definitions;
}

/** What all plugins share to get from source files to a version: the bundler, the cache and the processes. */
export class Workshop {
  readonly pool = new ProcessPool();
  readonly spares: Spares;
  readonly services: Services;
  readonly #program: Program;
  readonly #options: HostOptions;
  readonly #cache: BuildCache<{ entry: string; bundle: Bundle; definitions: Definitions }>;
  /** What a cached build depends on, besides its plugin's files and settings. */
  readonly #hostKey: string;
  readonly #standardLaunch: Launch;
  readonly #reader: DefinitionReader;
  #hasBuilt = false;

  constructor(services: Services, program: Program, options: HostOptions) {
    this.services = services;
    this.#program = program;
    this.#options = options;
    this.#cache = new BuildCache(services.projectRoot);
    this.#hostKey = digest([program.id, HOST_RUNTIME, services.projectRoot].join("\n"));
    this.#standardLaunch = standardLaunch(this.#site());
    this.spares = new Spares(this.pool, this.#standardLaunch, options.watch !== false);
    this.#reader = new DefinitionReader(this.pool, this.#standardLaunch);
  }

  async build(source: Source, entry: string, inputs: Inputs): Promise<Version> {
    // So that a first start waits for a process and for the bundler side by side.
    if (!this.#hasBuilt) this.pool.startSpare(this.#standardLaunch);
    this.#hasBuilt = true;
    // A start from the cache needs no bundler.
    const { bundlePlugin } = await import("../loader/bundle.ts");
    const { projectRoot } = this.services;
    const { id, settings } = source;
    const { provided } = this.#program;
    const { restriction, preload } = settings;
    const bundle = await bundlePlugin({ id, entry, projectRoot, provided, restriction, preload, inputs });
    return this.#toVersion(source, entry, bundle);
  }

  /** The definitions, without a process of the plugin's own. Undefined if it needs one. */
  async read(version: Version, signal: AbortSignal): Promise<Definitions | undefined> {
    if (!this.#reader.canRead(version.parts.launch)) return undefined;
    return await this.#reader.read(version.toLoad(), signal).catch((error) => {
      throw new ToolbayError(version.explain(error));
    });
  }

  /** From the cache. If it is there, `inputs` learn of the files that it was built from. */
  recall(source: Source, inputs: Inputs): Known | undefined {
    const found = this.#cache.read(source.id, this.#cacheKey(source), inputs);
    return (
      found && { version: this.#toVersion(source, found.entry, found.bundle), definitions: found.definitions }
    );
  }

  remember(source: Source, { version, definitions }: Known, inputs: Inputs): void {
    // A host with settings of its own, such as a test's, would only evict what the project's hosts can use.
    if (this.#options.pluginFiles) return;
    const { entry, bundle } = version.parts;
    this.#cache.write(source.id, this.#cacheKey(source), inputs, { entry, bundle, definitions });
  }

  forget(id: string): void {
    if (!this.#options.pluginFiles) this.#cache.delete(id);
  }

  /** Gets a long-lived host ready for its first save. */
  async warmUp(isPlugin: (id: string) => boolean): Promise<void> {
    this.spares.begin();
    if (!this.#options.pluginFiles) this.#cache.prune(isPlugin);
    await (await import("../loader/bundle.ts")).warmUpBundler();
  }

  async close(): Promise<void> {
    const closing = this.pool.close(HOST_CLOSED);
    this.#cache.flush(LAST_WRITES_MS);
    await closing;
  }

  #site(): Site {
    const { projectRoot, config } = this.services;
    return { projectRoot, program: this.#program, denoPath: config.current.denoPath };
  }

  #cacheKey(source: Source): string {
    return `${this.#hostKey} ${source.key}`;
  }

  #toVersion({ id, settings }: Source, entry: string, bundle: Bundle): Version {
    const { inspect } = this.#options;
    const port = inspect?.plugin === id ? inspect.port : undefined;
    const launch = planLaunch(this.#site(), settings, bundle, port);
    // A debugger has the process's own map, so for it a save that only moves lines is a new version.
    const lines = port === undefined ? [] : [bundle.sourceMap];
    const hash = digest([bundle.hash, JSON.stringify(settings), launch.key, ...lines].join("\n"));
    const { projectRoot } = this.services;
    return new Version({
      projectRoot,
      id,
      entry,
      bundle,
      settings,
      launch,
      hash,
      isInspected: port !== undefined,
    });
  }
}
