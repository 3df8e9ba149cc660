import { ToolbayError } from "../api/fault.ts";
import { Absence } from "./absence.ts";
import { type Adapter, type Endpoint, type Obstacle, Unavailable } from "./adapter.ts";
import { Attachment } from "./attachment.ts";
import { CONNECTING, isFinal, RELOADING } from "./obstacles.ts";
import { Setbacks } from "./setbacks.ts";

const IDLE_SEARCH_MS = 500;
/** A waiting call must go out within 250 ms of the editor's return, and Unity's handshake takes 100. */
const URGENT_SEARCH_MS = 25;
/** A dead endpoint fails sooner than this, so it does not make the status flicker. */
const CONNECTING_AFTER_MS = 50;

interface SupervisorOptions {
  /** In order of preference. */
  adapters: Adapter[];
  /** What to say when they find nothing. */
  nothingFound: Obstacle;
  /** One that stands from the start. */
  refusal?: Obstacle;
  /** Called at a refusal. Gives a test of whether the user has since asked to reconnect. */
  watchForReconnect(): () => boolean;
  onChange(): void;
}

type Waiter = { resolve(attachment: Attachment): void; reject(error: unknown): void };

/** Finds the project's editor, stays attached to it, and knows what is in the way when it is not. */
export class Supervisor {
  attached?: Attachment;
  /** The endpoint in use, or last in use. */
  endpoint?: Endpoint;

  readonly #options: SupervisorOptions;
  readonly #waiters = new Set<Waiter>();
  readonly #setbacks = new Setbacks();
  #obstacle: Obstacle;
  #absence?: Absence;
  #mayReconnect?: () => boolean;
  #opening?: Attachment;
  #searching?: Promise<void>;
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(options: SupervisorOptions) {
    this.#options = options;
    this.#obstacle = options.refusal ?? options.nothingFound;
    if (options.refusal) this.#mayReconnect = options.watchForReconnect();
    this.#searchIn(0);
  }

  get obstacle(): Obstacle | undefined {
    return this.attached ? this.attached.obstacle : this.#obstacle;
  }

  /** Waits through a reload, but rejects at once if waiting is pointless. Callers resume in order. */
  whenAttached(signal: AbortSignal): Promise<Attachment> {
    if (this.attached) return Promise.resolve(this.attached);
    return new Promise((resolve, reject) => {
      const waiter = { resolve, reject };
      this.#waiters.add(waiter);
      signal.addEventListener("abort", () => this.#waiters.delete(waiter) && reject(signal.reason));
      void this.search();
    });
  }

  /** Looks now, unless a search is already under way. */
  search(): Promise<void> {
    this.#searching ??= this.#searchOnce().finally(() => {
      this.#searching = undefined;
      this.#answerWaiters();
      this.#searchIn(this.#waiters.size > 0 ? URGENT_SEARCH_MS : IDLE_SEARCH_MS);
    });
    return this.#searching;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await Promise.all([this.attached?.close(), this.#opening?.close()]);
  }

  #searchIn(delayMs: number): void {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => this.search(), delayMs).unref();
  }

  async #searchOnce(): Promise<void> {
    if (this.#mayReconnect?.() === false) return;
    this.#mayReconnect = undefined;

    const wasAttached = this.attached !== undefined;
    const unreachable: Endpoint[] = [];
    let found: Obstacle | undefined;
    for (const endpoint of this.#candidates()) {
      const obstacle = this.#recall(endpoint) ?? (await this.#attach(endpoint));
      if (this.#mayReconnect || this.attached?.endpoint === endpoint) return;
      if (obstacle && !isFinal(obstacle)) return this.#report(obstacle);
      if (obstacle?.state !== "unsupported") unreachable.push(endpoint);
      found ??= obstacle;
    }
    if (wasAttached) return;
    if (!this.#absence?.isReloading(unreachable) || found?.state === "unsupported") this.#absence = undefined;
    this.#report(this.#absence ? RELOADING : (found ?? this.#options.nothingFound));
  }

  /** The endpoints worth trying: none that ranks below the adapter in use, or the one that is due back. */
  *#candidates(): Generator<Endpoint> {
    for (const { kind, find } of this.#options.adapters) {
      if (this.#isClosed || this.attached?.calls || kind === this.attached?.endpoint.kind) return;
      yield* find();
      if (kind === this.#absence?.endpoint.kind && this.#absence.isRecent) return;
    }
  }

  #recall(endpoint: Endpoint): Obstacle | undefined {
    const isUrgent = this.#waiters.size > 0;
    const obstacle = this.#setbacks.recall(endpoint, isUrgent);
    // A call is never failed on an old verdict.
    return isUrgent && obstacle && isFinal(obstacle) && !this.#absence ? undefined : obstacle;
  }

  /** Attaches, or gives what stood in the way if the endpoint could say. */
  async #attach(endpoint: Endpoint): Promise<Obstacle | undefined> {
    const attachment = new Attachment(endpoint, {
      onChange: (changed) => this.#onChange(changed),
      onEnd: (ended) => this.#onEnd(ended),
    });
    this.#opening = attachment;
    const slow = setTimeout(() => this.#onChange(attachment), CONNECTING_AFTER_MS).unref();
    try {
      await attachment.refresh();
      if (attachment.isOpen && !this.attached?.calls) this.#adopt(attachment);
      return undefined;
    } catch (error) {
      if (!(error instanceof Unavailable) || this.#mayReconnect) return undefined;
      this.#setbacks.add(endpoint, error.obstacle);
      return error.obstacle;
    } finally {
      clearTimeout(slow);
      this.#opening = undefined;
      if (this.attached !== attachment) void attachment.close();
    }
  }

  #adopt(attachment: Attachment): void {
    void this.attached?.close();
    this.attached = attachment;
    this.endpoint = attachment.endpoint;
    this.#absence = undefined;
    this.#setbacks.forget(attachment.endpoint);
    this.#options.onChange();
  }

  #onChange(attachment: Attachment): void {
    if (attachment === this.attached) this.#options.onChange();
    else if (attachment.isOpen) this.#report(attachment.obstacle ?? CONNECTING, attachment.endpoint);
  }

  #onEnd(attachment: Attachment): void {
    if (attachment.obstacle?.state === "refused") {
      // No other adapter is tried either: that would go around the editor's decision.
      for (const other of [this.attached, this.#opening]) void other?.close();
      this.attached = this.#absence = undefined;
      this.#report(attachment.obstacle, attachment.endpoint);
      this.#mayReconnect = this.#options.watchForReconnect();
    } else if (attachment === this.attached) {
      this.attached = undefined;
      this.#absence = new Absence(attachment.endpoint);
      this.#report(RELOADING);
    }
  }

  #report(obstacle: Obstacle, endpoint = this.endpoint): void {
    if (this.attached || this.#mayReconnect || this.#isClosed) return;
    this.#obstacle = obstacle;
    this.endpoint = endpoint;
    this.#options.onChange();
  }

  #answerWaiters(): void {
    if (!this.attached && !isFinal(this.#obstacle)) return;
    for (const { resolve, reject } of this.#waiters) {
      if (this.attached) resolve(this.attached);
      else reject(new ToolbayError(this.#obstacle.fault));
    }
    this.#waiters.clear();
  }
}
