import pLimit from "p-limit";
import type { Definitions, Load } from "../plugin-process/messages.ts";
import type { Launch } from "./launch.ts";
import type { PluginProcess } from "./plugin-process.ts";
import type { ProcessPool } from "./pool.ts";

/** A plugin that takes longer is left to a process of its own, so that it holds up no other. */
const TURN_MS = 500;
/** Builds arrive a few at a time, so the process waits a moment for more. */
const LINGER_MS = 50;
/** Modules are never unloaded, so a long batch moves to a fresh process now and then. */
const MAX_READS = 2000;

/** Learns the definitions of many plugins in one throwaway process. */
export class DefinitionReader {
  readonly #pool: ProcessPool;
  readonly #launch: Launch;
  readonly #turns = pLimit(1);
  #process: PluginProcess | undefined;
  #reads = 0;
  #linger: NodeJS.Timeout | undefined;

  constructor(pool: ProcessPool, launch: Launch) {
    this.#pool = pool;
    this.#launch = launch;
  }

  canRead(launch: Launch): boolean {
    return (launch.plain ?? launch).key === this.#launch.key;
  }

  /** Undefined if the process hung or died: this plugin may be the culprit, or one read before it. */
  read(load: Load, signal: AbortSignal): Promise<Definitions | undefined> {
    return this.#turns(async () => {
      signal.throwIfAborted();
      clearTimeout(this.#linger);
      const process = await this.#current();
      try {
        signal.throwIfAborted();
        const request = process.channel.request("load", load);
        return await process.within(TURN_MS, request, () => ({
          code: "TIMED_OUT",
          message: "Its turn is over",
        }));
      } catch (error) {
        if (process.fault) return undefined;
        throw error;
      } finally {
        this.#linger = setTimeout(() => process.kill(), LINGER_MS);
      }
    });
  }

  async #current(): Promise<PluginProcess> {
    if (++this.#reads % MAX_READS === 0) this.#process?.kill();
    if (!this.#process || this.#process.fault) this.#process = await this.#pool.take(this.#launch);
    return this.#process;
  }
}
