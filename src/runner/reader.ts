import pLimit from "p-limit";
import type { Definitions, Load, ProcessFault } from "../plugin-process/messages.ts";
import type { Launch } from "./launch.ts";
import { type PluginProcess, UNLOADED } from "./plugin-process.ts";
import type { ProcessPool } from "./pool.ts";

/** A plugin that takes longer is left to a process of its own, so that it holds up no other. */
const TURN_MS = 500;
/** The process loads one plugin at a time, but has this many in hand, so that it never waits for the host. */
const SENT_AHEAD = 64;
/** Builds arrive a few at a time, so the process waits a moment for more. */
const LINGER_MS = 50;
/** Modules are never unloaded, so a long batch moves to a fresh process now and then. */
const MAX_READS = 2000;

const TURN_OVER: ProcessFault = { code: "TIMED_OUT", message: "Its turn is over" };

/** Learns the definitions of many plugins in one throwaway process. */
export class DefinitionReader {
  readonly #pool: ProcessPool;
  readonly #launch: Launch;
  readonly #sent = pLimit(SENT_AHEAD);
  readonly #taking = pLimit(1);
  #process: PluginProcess | undefined;
  #lastTurn: Promise<unknown> | undefined;
  #reads = 0;
  #linger: NodeJS.Timeout | undefined;

  constructor(pool: ProcessPool, launch: Launch) {
    this.#pool = pool;
    this.#launch = launch;
  }

  canRead(launch: Launch): boolean {
    return (launch.plain ?? launch).key === this.#launch.key;
  }

  /** Undefined if the process hung or died in its turn: this plugin may be the culprit, or one read before it. */
  async read(load: Load, signal: AbortSignal): Promise<Definitions | undefined> {
    clearTimeout(this.#linger);
    try {
      return await this.#sent(() => this.#send(load, signal));
    } finally {
      clearTimeout(this.#linger);
      if (this.#sent.activeCount === 0) this.#linger = setTimeout(() => this.#process?.kill(), LINGER_MS);
    }
  }

  async #send(load: Load, signal: AbortSignal): Promise<Definitions | undefined> {
    signal.throwIfAborted();
    const process = await this.#taking(() => this.#current());
    signal.throwIfAborted();
    const turnBefore = this.#lastTurn;
    const request = process.channel.request("load", load);
    this.#lastTurn = request.catch(() => {});
    // The only way to keep code that has been sent from running, if its plugin is disabled meanwhile.
    const withdraw = (): void => process.kill();
    signal.addEventListener("abort", withdraw);
    await turnBefore;
    const hasTurn = !process.fault;
    try {
      return await process.within(TURN_MS, request, () => TURN_OVER);
    } catch (error) {
      if (!process.fault) throw error;
      if (hasTurn && process.fault !== UNLOADED) return undefined;
    } finally {
      signal.removeEventListener("abort", withdraw);
    }
    // The process ended before this plugin's turn, or we ended it ourselves.
    return await this.#send(load, signal);
  }

  async #current(): Promise<PluginProcess> {
    if (++this.#reads % MAX_READS === 0) this.#process?.kill();
    if (!this.#process || this.#process.fault) this.#process = await this.#pool.take(this.#launch);
    return this.#process;
  }
}
