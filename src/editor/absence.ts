import type { Endpoint } from "./adapter.ts";
import { mayBeRunning } from "./machine.ts";

/** A reload takes up to 20 s in a usual project. This much is allowed when nothing else can be known. */
const RELOAD_MS = 30_000;
/** An editor that runs this long without its bridge has had it switched off. */
const LONGEST_RELOAD_MS = 300_000;
/** A reload withdraws the endpoint. One that stays, with nobody behind it, was left by a crash. */
const DESERTED_MS = 1200;

/** An editor that went away. Unity gives no notice, so whether it is reloading has to be inferred. */
export class Absence {
  readonly endpoint: Endpoint;
  readonly #since = Date.now();
  #desertedSince?: number;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
  }

  /** Whether to wait for this editor's own adapter rather than take another, which has other tools. */
  get isRecent(): boolean {
    return Date.now() - this.#since < RELOAD_MS && mayBeRunning(this.endpoint.pid);
  }

  /** Judges by the endpoints that a search has just tried in vain. */
  isReloading(unreachable: Endpoint[]): boolean {
    const { kind, pid } = this.endpoint;
    const now = Date.now();
    const isDeserted = unreachable.some((endpoint) => endpoint.kind === kind && endpoint.pid === pid);
    this.#desertedSince = isDeserted ? (this.#desertedSince ?? now) : undefined;
    if (now - (this.#desertedSince ?? now) > DESERTED_MS) return false;
    return now - this.#since < (pid === undefined ? RELOAD_MS : LONGEST_RELOAD_MS) && mayBeRunning(pid);
  }
}
