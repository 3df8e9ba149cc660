import { setTimeout as delay } from "node:timers/promises";
import { type Fault, formatFault, ToolbayError } from "../api/fault.ts";
import { keyOf } from "../api/listing.ts";
import type { Definitions, Invocation, ProcessFault, PublishedOffer } from "../plugin-process/messages.ts";
import type { PluginProcess } from "../runner/plugin-process.ts";
import type { Call } from "./call.ts";
import type { Services } from "./services.ts";
import { Session } from "./session.ts";
import type { Version } from "./version.ts";

/** How long an aborted call's process has to show that it is not stuck. */
const PROBE_MS = 1000;
const CLEANUP_MS = 5000;
/** Deno may have to download what the plugin imports. */
const DOWNLOAD_FACTOR = 6;

interface InstanceListener {
  onPublish(instance: Instance): void;
  onRefresh(instance: Instance): void;
  onEnd(instance: Instance, fault: Fault): void;
}

/** One version of a plugin in one process. Its methods reject with faults in the author's terms. */
export class Instance {
  readonly version: Version;
  /** The latest that the process has published. */
  definitions: Definitions = { offers: [], hasSetup: false };
  wasCalled = false;
  /** Why its process ended. */
  fault: Fault | undefined;
  /** Set while it is unknown whether the process is stuck. New calls wait for the verdict. */
  probe: Promise<unknown> | undefined;

  readonly #process: PluginProcess;
  readonly #session: Session;
  readonly #services: Services;

  constructor(version: Version, process: PluginProcess, services: Services, listener: InstanceListener) {
    const { id, settings } = version.parts;
    this.version = version;
    this.#process = process;
    this.#services = services;
    this.#session = new Session(
      process.channel,
      {
        id,
        permissions: settings.restriction?.permissions,
        mapText: (text) => version.mapText(text),
        onPublish: (offers) => {
          this.definitions = { ...this.definitions, offers };
          listener.onPublish(this);
        },
        onRefresh: () => listener.onRefresh(this),
        onAbandon: (call, reply) => this.#probeAfter(call, reply),
      },
      services,
    );
    process.onOutput = (level, line) => services.log.write(id, level, version.mapText(line));
    process.onEnd = (cause) => {
      this.fault = version.explain(new ToolbayError(cause));
      this.#session.end(this.fault);
      listener.onEnd(this, this.fault);
    };
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  async load(): Promise<void> {
    const { remoteImports } = this.version.parts.bundle;
    const ms = this.#loadTimeoutMs() * (remoteImports.length > 0 ? DOWNLOAD_FACTOR : 1);
    const downloads =
      remoteImports.length > 0 ? `, or Deno is still fetching ${remoteImports.join(", ")}` : "";
    this.definitions = await this.#step(ms, this.#process.channel.request("load", this.version.toLoad()), {
      code: "TIMED_OUT",
      message: `Loading timed out after ${ms} ms: top-level code did not finish${downloads}`,
      hint: 'Move slow work into a tool, or raise "loadTimeoutMs" in the config.',
    });
  }

  async setUp(): Promise<void> {
    const ms = this.#loadTimeoutMs();
    const before = this.definitions;
    this.#session.caller.isSettingUp = true;
    const offers = await this.#step(ms, this.#process.channel.request("setup", null), {
      code: "SETUP_FAILED",
      message: `setup timed out after ${ms} ms`,
      hint: 'Start slow work without awaiting it, or raise "loadTimeoutMs" in the config.',
    });
    this.#session.caller.isSettingUp = false;
    // A later publication can overtake this reply within one tick.
    if (this.definitions === before) this.definitions = { offers, hasSetup: true };
  }

  async invoke(offer: PublishedOffer, invocation: Invocation, call: Call): Promise<unknown> {
    this.wasCalled = true;
    try {
      return await this.#session.invoke(keyOf(offer), invocation, call);
    } catch (error) {
      throw new ToolbayError(this.version.explain(error, offer.position));
    }
  }

  /** Resolves when its effects are undone. Running calls then finish, and the process ends after them. */
  async retire(): Promise<void> {
    this.#session.stopListening();
    if (this.definitions.hasSetup) await this.#cleanUp();
    // Only its exit frees a port that the cleanup forgot.
    if (this.definitions.hasSetup && this.#session.running.length === 0) return await this.kill();
    // After a pause, so that tearing it down does not compete with the answer from its successor.
    void Promise.all([this.#session.drained(), delay(5)]).then(() => this.kill());
  }

  kill(fault?: Fault): Promise<void> {
    this.#process.kill(fault);
    return this.#process.exited;
  }

  #loadTimeoutMs(): number {
    return this.version.parts.isInspected
      ? Number.POSITIVE_INFINITY
      : this.#services.config.current.loadTimeoutMs;
  }

  async #step<Value>(ms: number, request: Promise<Value>, late: ProcessFault): Promise<Value> {
    try {
      return await this.#process.within(ms, request, () => late);
    } catch (error) {
      await this.kill();
      throw new ToolbayError(this.version.explain(error));
    }
  }

  async #cleanUp(): Promise<void> {
    const cleanup = this.#process.channel.request("cleanup", null).then(
      () => undefined,
      (error) => (this.#process.fault ? undefined : formatFault(this.version.explain(error))),
    );
    // Not a kill at the deadline: a long call may be what holds the cleanup up.
    const problem = await Promise.race([
      cleanup,
      delay(CLEANUP_MS, "it did not finish in time", { ref: false }),
    ]);
    if (problem) this.#services.log.write(this.version.parts.id, "error", `Cleanup failed: ${problem}`);
  }

  #probeAfter(call: Call, reply: Promise<unknown>): void {
    if (this.version.parts.isInspected || this.#process.fault) return;
    const verdict = this.#process.within(PROBE_MS, reply, () => {
      const running = [...new Set(this.#session.running.map(({ label }) => label))].join(", ");
      return {
        code: "PLUGIN_CRASHED",
        message: `The plugin's process was ended: it was stuck when ${call.label} had to stop (running: ${running})`,
        hint: "Look for an endless loop or a blocking call. Its calls were not run again.",
      };
    });
    const probe = Promise.allSettled([this.probe, verdict]).then(() => {
      if (this.probe === probe) this.probe = undefined;
    });
    this.probe = probe;
  }
}
