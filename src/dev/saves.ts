import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { coalesce } from "../config/coalesce.ts";
import { HOST_SOURCE } from "../host/log.ts";
import type { Host } from "../host/types.ts";
import type { Journal } from "./journal.ts";

/** How long a plugin that is still loading may hold back the news of the others. */
const MAX_HOLD_MS = 500;

/**
 * Tells when new code serves. Tool events would not do: a tool that registers tools would set itself off for
 * ever, and undoing a mistake changes no tool.
 */
export class Saves extends EventEmitter<{ save: [] }> {
  count = 0;

  readonly #host: Host;
  readonly #journal: Journal;
  readonly #delayMs: number;
  readonly #broken = new Set<string>();
  /** Plugins whose first load outlasted the start. Its end is no save. */
  readonly #starting = new Set<string>();
  #versions = new Map<string, string | undefined>();
  #isConfigBroken: boolean;
  #held: NodeJS.Timeout | undefined;
  #due: NodeJS.Timeout | undefined;

  /** Each announcement comes `delayMs` after the last save. */
  constructor(host: Host, journal: Journal, delayMs: number) {
    super();
    this.#host = host;
    this.#journal = journal;
    this.#delayMs = delayMs;
    const { plugins, configError } = host.status();
    this.#isConfigBroken = configError !== undefined;
    for (const { id, state, version } of plugins) {
      this.#versions.set(id, version);
      if (state === "failed") this.#broken.add(id);
      if (state === "loading") this.#starting.add(id);
    }
    const check = coalesce(() => nextTurn().then(() => this.#check()));
    host.events.on("statusChanged", () => void check());
    // Not from the status: a broken plugin is tried again so often that it may only ever be seen loading.
    host.events.on("log", ({ topic }) => {
      if (topic?.type === "loadFailed") this.#broken.add(topic.plugin);
    });
  }

  #check(): void {
    const { plugins, configError } = this.#host.status();
    const before = this.#versions;
    this.#versions = new Map();
    for (const { id, file, state, version } of plugins) {
      this.#versions.set(id, state === "loading" ? before.get(id) : version);
      if (state !== "idle" && state !== "running") continue;
      const isMended = this.#broken.delete(id);
      const isNew = !this.#starting.delete(id) && version !== before.get(id);
      if (isMended) this.#journal.add({ event: "Mended", source: id, message: `${file} loads again` });
      if (isMended || isNew) this.#held ??= setTimeout(() => this.#release(), MAX_HOLD_MS);
    }
    if (this.#isConfigBroken && !configError)
      this.#journal.add({ event: "Mended", source: HOST_SOURCE, message: "The config is valid again" });
    this.#isConfigBroken = configError !== undefined;
    // One save of a shared file reloads many plugins.
    if (this.#held && !plugins.some(({ state }) => state === "loading")) this.#release();
  }

  #release(): void {
    clearTimeout(this.#held);
    this.#held = undefined;
    clearTimeout(this.#due);
    this.#due = setTimeout(() => {
      this.count++;
      this.emit("save");
    }, this.#delayMs);
  }
}
