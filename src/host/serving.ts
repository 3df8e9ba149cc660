import { type Fault, formatFault, ToolbayError, toFault } from "../api/fault.ts";
import { pluginEntry } from "../config/plugin-settings.ts";
import { DEFAULT_TIMEOUT_MS } from "../config/schema.ts";
import type { Definitions, Invocation, PublishedOffer } from "../plugin-process/messages.ts";
import { mayBeCached } from "../runner/deno-faults.ts";
import { type Launch, refetching } from "../runner/launch.ts";
import { UNLOADED } from "../runner/plugin-process.ts";
import type { Call } from "./call.ts";
import { Instance } from "./instance.ts";
import type { Entry, Owner } from "./services.ts";
import type { Version } from "./version.ts";
import type { Workshop } from "./workshop.ts";

/** A process that only read a save is kept this long, for the call that so often follows. */
const UNCALLED_MS = 5000;
const MAX_BACK_OFF_MS = 5000;
/** A `setup` that is killed leaves no cleanup to run, so it gets this long before a later save overtakes it. */
const SETUP_GRACE_MS = 1000;

interface ServingListener {
  /** Plugin code is about to run, and may take long. */
  onLoadStart(): void;
  /** Asked while a `setup` takes long: whether the files or the config have moved on. */
  isOvertaken(): boolean;
  onCrash(): void;
}

/** The version of a plugin that serves, its place in the registry, and its process while it has one. */
export class Serving {
  version: Version | undefined;
  definitions: Definitions | undefined;
  instance: Instance | undefined;
  /** Why there is no process, after a crash or a failed start. */
  fault: Fault | undefined;
  /** Its definitions came from the cache and did not hold, so it is no version to fall back on. */
  isDistrusted = false;
  /** In a row, with no call answered between them. */
  crashes = 0;
  /** Resolves once its last process has undone its effects, or gone, and so has let go of its ports. */
  stopped: Promise<void> = Promise.resolve();

  readonly #owner: Owner;
  readonly #workshop: Workshop;
  readonly #listener: ServingListener;
  #crashedAt = 0;
  #uncalled: NodeJS.Timeout | undefined;

  constructor(owner: Owner, workshop: Workshop, listener: ServingListener) {
    this.#owner = owner;
    this.#workshop = workshop;
    this.#listener = listener;
  }

  /** How much longer a restart has to wait. The first one never does. */
  get backOffMs(): number {
    const wait = this.crashes < 2 ? 0 : Math.min(MAX_BACK_OFF_MS, 25 * 2 ** this.crashes);
    return Math.max(0, this.#crashedAt + wait - Date.now());
  }

  /** Loads a version in a process of its own. Nothing serves from it yet. */
  async load(version: Version, signal: AbortSignal): Promise<Instance> {
    const { launch, isInspected } = version.parts;
    // Two processes cannot share the debugger's port.
    if (isInspected) await this.#detach()?.kill();
    return await this.#loadWith(launch, version, signal).catch((error) => {
      if (!mayBeCached(toFault(error, "LOAD_FAILED"))) throw error;
      return this.#loadWith(refetching(launch), version, signal);
    });
  }

  async #loadWith(launch: Launch, version: Version, signal: AbortSignal): Promise<Instance> {
    const { pool, services } = this.#workshop;
    const instance = new Instance(version, await pool.take(launch), services, {
      onPublish: (from) => from === this.instance && this.#publish(version, from.definitions),
      onRefresh: (from) => from === this.instance && services.registry.refresh(this.#owner),
      onEnd: (from, fault) => from === this.instance && this.#crashed(from, fault),
    });
    const kill = (): void => void instance.kill();
    if (signal.aborted) kill();
    signal.addEventListener("abort", kill);
    this.#listener.onLoadStart();
    await instance.load().finally(() => signal.removeEventListener("abort", kill));
    return instance;
  }

  /** Runs the cleanup. The version keeps its place in the registry. */
  stop(): Promise<void> {
    this.stopped = this.#detach()?.retire() ?? this.stopped;
    return this.stopped;
  }

  /** Old cleanup, then new `setup`, then the swap. If `setup` fails, the old version is left to start again. */
  async replace(version: Version, definitions: Definitions, instance: Instance | undefined): Promise<void> {
    await this.stop();
    if (instance?.definitions.hasSetup) await this.#setUp(instance);
    if (version !== this.version) this.crashes = 0;
    this.fault = undefined;
    this.instance = instance;
    this.#publish(version, instance?.definitions ?? definitions);
    if (instance?.fault) this.#crashed(instance, instance.fault);
    else if (instance && !definitions.hasSetup && !version.parts.isInspected)
      this.#retireIfUncalled(instance);
  }

  async #setUp(instance: Instance): Promise<void> {
    const check = setInterval(() => this.#listener.isOvertaken() && instance.kill(), SETUP_GRACE_MS);
    await instance.setUp().finally(() => clearInterval(check));
  }

  /** Gives the current version a process. A failure is kept for the call that wanted one. False if aborted. */
  async start(signal: AbortSignal): Promise<boolean> {
    const { version } = this;
    if (!version) return false;
    try {
      const instance = await this.load(version, signal);
      await this.replace(version, instance.definitions, instance);
      this.#workshop.spares.onStart(version);
    } catch (error) {
      if (signal.aborted) return false;
      this.#recordCrash(toFault(error, "LOAD_FAILED"));
    }
    return true;
  }

  async unload(): Promise<void> {
    const stopped = this.stop();
    this.version = undefined;
    this.definitions = undefined;
    this.fault = undefined;
    this.isDistrusted = false;
    this.#workshop.services.registry.swap(this.#owner, []);
    await stopped;
  }

  #publish(version: Version, definitions: Definitions): void {
    this.version = version;
    this.definitions = definitions;
    this.isDistrusted = false;
    const entries = definitions.offers.map(
      (offer): Entry => ({
        owner: this.#owner,
        offer,
        revision: `${version.parts.hash} ${offer.revision}`,
        locate: () => version.locate(offer.position),
        invoke: (invocation, call) => this.#invoke(offer, invocation, call),
      }),
    );
    this.#workshop.services.registry.swap(this.#owner, entries);
  }

  async #invoke(offer: PublishedOffer, invocation: Invocation, call: Call): Promise<unknown> {
    const { instance } = this;
    if (!instance) throw new ToolbayError(this.fault ?? UNLOADED);
    const { timeoutMs = offer.timeoutMs ?? DEFAULT_TIMEOUT_MS } = pluginEntry(
      this.#workshop.services.config.current,
      this.#owner.id,
    );
    call.setTimeout(instance.version.parts.isInspected ? Number.POSITIVE_INFINITY : timeoutMs);
    const value = await instance.invoke(offer, invocation, call);
    this.crashes = 0;
    return value;
  }

  #detach(): Instance | undefined {
    const { instance } = this;
    this.instance = undefined;
    clearTimeout(this.#uncalled);
    return instance;
  }

  #retireIfUncalled(instance: Instance): void {
    const retire = (): void => {
      if (instance.wasCalled) return;
      void this.#detach()?.kill();
      this.#workshop.services.events.emit("statusChanged");
    };
    this.#uncalled = setTimeout(retire, UNCALLED_MS).unref();
  }

  #crashed(instance: Instance, fault: Fault): void {
    this.#detach();
    this.stopped = instance.kill();
    this.#recordCrash(fault);
    this.#listener.onCrash();
  }

  #recordCrash(fault: Fault): void {
    const { log, events } = this.#workshop.services;
    this.fault = fault;
    this.crashes++;
    this.#crashedAt = Date.now();
    if (fault.code !== "HOST_CLOSED") log.write(this.#owner.id, "error", formatFault(fault));
    events.emit("statusChanged");
  }
}
