import { ToolbayError } from "../api/fault.ts";
import { coalesce } from "../config/coalesce.ts";
import { type Glance, Inputs, SAVE_GRACE_MS } from "../config/inputs.ts";
import { attemptLoad, looksHalfSaved } from "./attempt.ts";
import type { Call } from "./call.ts";
import { type Failure, staleNotice } from "./failure.ts";
import { Patience } from "./patience.ts";
import { rollOut } from "./rollout.ts";
import { type Owner, RANK } from "./services.ts";
import { Serving } from "./serving.ts";
import type { Source, Workshop } from "./workshop.ts";

/** After this many crashes in a row, a plugin with `setup` waits for a call like any other. */
const MAX_UNASKED_RESTARTS = 5;

/** What a plugin needs to know of the others. */
export interface Neighbours {
  readonly busy: Set<Plugin>;
  /** Resolves once plugins whose files have gone have let go of their ports. */
  departures(): Promise<unknown>;
  onReloaded(plugin: Plugin): void;
}

/** Keeps one plugin in step with its files and its config. All of its changes happen one at a time. */
export class Plugin implements Owner {
  readonly id: string;
  readonly rank = RANK.plugin;
  readonly serving: Serving;
  failure: Failure | undefined;
  loadMs: number | undefined;

  /** Resolves once every save that finished before this call serves, or has failed. */
  readonly refresh: () => Promise<void> = coalesce(() =>
    this.isStale() || this.#lacksProcess() ? this.#work() : undefined,
  );

  readonly #workshop: Workshop;
  readonly #neighbours: Neighbours;
  readonly #patience = new Patience();
  #source: Source;
  #last: { source: Source; inputs: Inputs; isAbsent: boolean } | undefined;
  #controller = new AbortController();
  /** Of the latest attempt, which may still be loading. */
  #attempted = new Inputs();
  #waitingCalls = 0;
  /** Its definitions came from the cache, and no process has confirmed them. */
  #isRecalled = false;
  #isClosed = false;

  constructor(source: Source, workshop: Workshop, neighbours: Neighbours) {
    this.id = source.id;
    this.#source = source;
    this.#workshop = workshop;
    this.#neighbours = neighbours;
    this.serving = new Serving(this, workshop, {
      onLoadStart: () => this.#patience.start(),
      isOvertaken: this.#isOvertaken,
      onCrash: () => {
        const { definitions, crashes } = this.serving;
        if (definitions?.hasSetup && crashes <= MAX_UNASKED_RESTARTS) void this.prepare();
      },
    });
  }

  get source(): Source {
    return this.#source;
  }

  get inputs(): Inputs | undefined {
    return this.#last?.inputs;
  }

  get isAbsent(): boolean {
    return this.#last?.isAbsent ?? false;
  }

  /** Not while a failed save is merely tried again, as each list does: its failure is still the news. */
  get isLoading(): boolean {
    return this.#neighbours.busy.has(this) && !(this.failure && this.#hasSameInputs());
  }

  get staleNotice(): string | undefined {
    return this.failure && staleNotice(this.id, this.failure);
  }

  configure(source: Source): void {
    if (source.key === this.#source.key || this.#isClosed) return;
    this.#source = source;
    this.#controller.abort();
  }

  isStale(glance?: Glance): boolean {
    const last = this.#last;
    if (last?.source !== this.#source || this.serving.isDistrusted) return true;
    return (this.failure !== undefined && this.failure.retryAt <= Date.now()) || last.inputs.changed(glance);
  }

  /** `refresh`, but it gives up on plugin code that is taking long. */
  refreshPromptly(): Promise<void> {
    this.#patience.renewIf(this.#isOvertaken);
    return this.#patience.race(this.refresh());
  }

  async prepare(call?: Call): Promise<void> {
    if (call?.caller?.id === this.id && call.caller.isSettingUp) {
      const hint = "Its tools are not ready until setup returns. Call the function behind the tool.";
      throw new ToolbayError({
        code: "SETUP_FAILED",
        message: "setup cannot call its own plugin's tools",
        hint,
      });
    }
    this.#waitingCalls++;
    await (this.#isRetryingImport() ? this.refreshPromptly() : this.refresh());
    this.#waitingCalls--;
  }

  /** Checks cached definitions against the code, since they may depend on more than the files. */
  async confirm(): Promise<void> {
    const { version, instance } = this.serving;
    const last = this.#last;
    if (!this.#isRecalled || !version || !last || instance) return;
    this.#isRecalled = false;
    const definitions = await this.#workshop.read(version, this.#controller.signal).catch(() => undefined);
    if (this.#last !== last || this.serving.instance || this.#neighbours.busy.has(this)) return;
    if (definitions && JSON.stringify(definitions) === JSON.stringify(this.serving.definitions)) return;
    this.serving.isDistrusted = true;
    await this.refresh();
  }

  /** For good: from here on it counts as disabled. */
  close(): Promise<void> {
    this.configure({ ...this.#source, isEnabled: false, key: "" });
    this.#isClosed = true;
    return this.refresh();
  }

  /** Ends the latest attempt if a later save has made it pointless. A change of the config ends it at once. */
  readonly #isOvertaken = (): boolean => {
    if (this.#attempted.changed()) this.#controller.abort();
    return this.#controller.signal.aborted;
  };

  readonly #deservesProcess = (): boolean =>
    this.#waitingCalls > 0 || this.#neighbours.busy.size === 1 || this.serving.definitions?.hasSetup === true;

  /** The save is known to have failed, so the last good version need not wait for another slow download. */
  #isRetryingImport(): boolean {
    return this.failure?.fault.code === "IMPORT_FAILED" && !this.#lacksProcess() && this.#hasSameInputs();
  }

  #hasSameInputs(source = this.#source): boolean {
    return this.#last?.source === source && !this.#last.inputs.changed();
  }

  #lacksProcess(): boolean {
    const { version, instance } = this.serving;
    return this.#waitingCalls > 0 && version !== undefined && (!instance || instance.probe !== undefined);
  }

  async #work(): Promise<void> {
    this.#neighbours.busy.add(this);
    try {
      if (this.isStale()) await this.#reload();
      if (this.#lacksProcess()) await this.#restart();
    } finally {
      this.#neighbours.busy.delete(this);
      this.#patience.reset();
      this.#workshop.services.events.emit("statusChanged");
    }
  }

  async #restart(): Promise<void> {
    const { serving } = this;
    await serving.instance?.probe;
    if (serving.backOffMs > 0) {
      this.#patience.giveUp();
      // A save is likely the cure, and need not wait.
      if (await this.inputs?.changesWithin(serving.backOffMs)) await this.#reload();
    }
    while (!serving.instance && serving.version) {
      // Nobody has looked at the config for a restart that no call asked for.
      await this.#workshop.services.config.refresh();
      if (this.#controller.signal.aborted) await this.#reload();
      else if (await serving.start(this.#controller.signal)) return;
    }
  }

  async #reload(): Promise<void> {
    const began = performance.now();
    const { serving } = this;
    if (this.#deservesProcess()) this.#workshop.spares.rouse(serving.version);
    await this.#workshop.services.config.refresh();
    if (this.#controller.signal.aborted) this.#controller = new AbortController();
    const { signal } = this.#controller;
    this.#attempted = new Inputs();
    this.#patience.renewIf(() => true);
    const attempt = await attemptLoad(this.#source, {
      workshop: this.#workshop,
      serving,
      signal,
      isOvertaken: this.#isOvertaken,
      inputs: this.#attempted,
      mayRecall: this.#last === undefined,
      deservesProcess: this.#deservesProcess,
    });
    if (!attempt) return await this.#reload();
    const { source, inputs, outcome } = attempt;
    const looksTorn = this.#last !== undefined && looksHalfSaved(attempt, serving.definitions);
    // A sound save is spared this look at the files.
    const isRetry = (looksTorn || this.failure !== undefined) && this.#hasSameInputs(source);
    const mayBeTorn = looksTorn && !isRetry;
    if ((mayBeTorn && (await inputs.changesWithin(SAVE_GRACE_MS))) || signal.aborted) {
      if (outcome.type === "loaded") void outcome.instance?.kill();
      return await this.#reload();
    }
    if (!isRetry) this.failure = undefined;
    this.loadMs = performance.now() - began;
    const verdict = await rollOut(attempt, {
      workshop: this.#workshop,
      serving,
      signal,
      previous: this.failure,
      isEnabled: () => this.#source.isEnabled,
      departures: () => this.#neighbours.departures(),
    });
    this.loadMs = undefined;
    if (verdict === "overtaken") return await this.#reload();
    this.failure = verdict;
    if (outcome.type === "loaded" && serving.version === outcome.version) {
      this.#isRecalled = outcome.isRecalled ?? false;
      if (this.#last) this.#workshop.spares.onSave(outcome.version);
    } else if (serving.definitions?.hasSetup && !serving.instance) {
      // It was stopped to make way for a version whose setup then failed, or was overtaken.
      await this.#workshop.services.config.refresh();
      await serving.start(signal);
    }
    this.#last = { source, inputs, isAbsent: outcome.type === "absent" };
    this.#neighbours.onReloaded(this);
  }
}
