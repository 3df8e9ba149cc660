import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Progress } from "../api/context.ts";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { type Link, type Obstacle, type Reply, Unavailable } from "./adapter.ts";
import type { Attachment } from "./attachment.ts";
import type { CatalogueEntry } from "./catalogue.ts";
import type { EditorCall } from "./editor.ts";
import { NOT_RESPONDING, outcomeUnknown } from "./obstacles.ts";
import type { Supervisor } from "./supervisor.ts";

const RETRY_MS = 100;
const TICK_MS = 100;
const TICKS_PER_REPORT = 10;

/** What to run. It is settled only once the editor's tools are known, and again after each reload. */
export interface Command {
  name: string;
  choose(catalogue: CatalogueEntry[]): CatalogueEntry | undefined;
  /** The error for an editor that lists no such tool. */
  unlisted(): ToolbayError;
  args(tool: CatalogueEntry): Record<string, unknown>;
}

type Answer = { reply: Reply; tool: CatalogueEntry; link: Link };

/** How far one call has come. */
interface Passage extends EditorCall {
  isSent: boolean;
  /** Why the editor last turned it away. */
  obstacle?: Obstacle;
}

/** Gets each call to the editor at most once, one at a time, and ends it whatever the editor does. */
export class Dispatcher {
  readonly #supervisor: Supervisor;
  // Calls queue here rather than in the editor, which has no way to take one back.
  readonly #inTurn = pLimit(1);
  readonly #running = new Set<AbortController>();
  #closed?: ToolbayError;

  constructor(supervisor: Supervisor) {
    this.#supervisor = supervisor;
  }

  async run(command: Command, call: EditorCall): Promise<Answer> {
    if (this.#closed) throw this.#closed;
    call.signal.throwIfAborted();
    const stop = new AbortController();
    const forwardAbort = (): void => stop.abort(call.signal.reason);
    call.signal.addEventListener("abort", forwardAbort);
    this.#running.add(stop);

    const passage: Passage = { ...call, signal: stop.signal, isSent: false };
    const ticker = this.#reportWaiting(passage, call.onProgress);
    try {
      return await new Promise<Answer>((resolve, reject) => {
        stop.signal.addEventListener("abort", () => reject(this.#whyEnded(command, passage)));
        this.#admit(command, passage).then(resolve, reject);
      });
    } finally {
      clearInterval(ticker);
      this.#running.delete(stop);
      call.signal.removeEventListener("abort", forwardAbort);
    }
  }

  close(): void {
    const hint = "The host is stopping, or its editor settings have changed.";
    this.#closed = new ToolbayError({ code: "HOST_CLOSED", message: "The editor link was closed", hint });
    for (const stop of this.#running) stop.abort(this.#closed);
  }

  async #admit(command: Command, passage: Passage): Promise<Answer> {
    const { catalogue } = await this.#supervisor.whenAttached(passage.signal);
    const deliver = (): Promise<Answer> => this.#deliver(command, passage);
    return command.choose(catalogue)?.remote.isConcurrent ? deliver() : this.#inTurn(deliver);
  }

  async #deliver(command: Command, passage: Passage): Promise<Answer> {
    const { signal } = passage;
    for (;;) {
      signal.throwIfAborted();
      const attachment = await this.#supervisor.whenAttached(signal);
      attachment.calls++;
      try {
        return await this.#attempt(command, passage, attachment);
      } catch (error) {
        if (error instanceof ToolbayError) throw error;
        const isTurnedAway = error instanceof Unavailable;
        if (passage.isSent && !isTurnedAway) throw outcomeUnknown(command.name, messageOf(error));
        if (attachment.isOpen && !isTurnedAway) throw error;
        passage.isSent = false;
        passage.obstacle = isTurnedAway && attachment.isOpen ? error.obstacle : undefined;
      } finally {
        attachment.calls--;
      }
      if (!attachment.isOpen) continue;
      // Sent at the last moment, a call that certainly did not run would end as one that may have.
      do await sleep(RETRY_MS, undefined, { signal });
      while (passage.deadline - Date.now() < RETRY_MS);
    }
  }

  async #attempt(command: Command, passage: Passage, attachment: Attachment): Promise<Answer> {
    // The list may be a poll behind.
    if (!command.choose(attachment.catalogue)) await attachment.refresh();
    const tool = command.choose(attachment.catalogue);
    if (!tool) throw command.unlisted();
    const link = await attachment.link();
    passage.signal.throwIfAborted();
    passage.permit?.(tool);
    const onSent = (): void => {
      passage.isSent = true;
    };
    return { reply: await link.send(tool.remote, command.args(tool), { ...passage, onSent }), tool, link };
  }

  #reportWaiting(passage: Passage, onProgress?: (progress: Progress) => void): NodeJS.Timeout {
    let ticks = 0;
    let reports = 0;
    // Progress must keep rising, so the editor's own counts on from ours.
    passage.onProgress = ({ progress, total, message }) =>
      onProgress?.({ progress: progress + reports, total: total && total + reports, message });
    return setInterval(() => {
      if (passage.isSent || ticks++ % TICKS_PER_REPORT !== 0) return;
      onProgress?.({ progress: ++reports, message: `Waiting: ${this.#obstacleOf(passage).fault.message}` });
    }, TICK_MS);
  }

  #obstacleOf(passage: Passage): Obstacle {
    return this.#supervisor.obstacle ?? passage.obstacle ?? NOT_RESPONDING;
  }

  #whyEnded({ name }: Command, passage: Passage): unknown {
    const { reason } = passage.signal;
    const isLate = reason instanceof ToolbayError && reason.code === "TIMED_OUT";
    if (passage.isSent) {
      return outcomeUnknown(name, `${isLate ? "its deadline passed" : "it was cancelled"} before the reply`);
    }
    if (!isLate) return reason;
    const { fault } = this.#obstacleOf(passage);
    return new ToolbayError({
      ...fault,
      message: `${fault.message}. "${name}" did not run by its deadline.`,
    });
  }
}
