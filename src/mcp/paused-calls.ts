/**
 * A stateless server cannot ask back. It answers with its questions, and the client repeats the request with
 * the user's answers. The call waits here meanwhile, so that its code runs once however often it asks.
 */
import { randomUUID } from "node:crypto";
import { INVALID_PARAMS, inputResponse } from "@modelcontextprotocol/server";
import type { Elicited } from "../api/context.ts";
import type { CallOptions } from "../host/types.ts";
import { formRequest, toElicited } from "./forms.ts";
import type { Result } from "./handlers.ts";
import { RpcError } from "./messages.ts";

/** How long a call that ended while it waited is kept, so that a late answer learns how it ended. */
const KEEP_ENDED_MS = 10 * 60_000;

/** One of the requests that make up a call. */
interface Round {
  /** The method and its target, which each round has to repeat. */
  subject: string;
  options: CallOptions;
  answers?: Record<string, unknown>;
}

export class PausedCalls {
  /** By a state that cannot be guessed and is good for one use. */
  readonly #paused = new Map<string | undefined, AskingCall>();

  start(run: (options: CallOptions) => Promise<Result>, round: Round): Promise<Result> {
    return this.#play(new AskingCall(run, round), round);
  }

  async resume(state: string | undefined, round: Round): Promise<Result> {
    const call = this.#paused.get(state);
    if (call?.subject !== round.subject) {
      const message =
        "No call is waiting for this requestState. It was used already, or the server restarted.";
      throw new RpcError(INVALID_PARAMS, message, { reason: "invalid_request_state" });
    }
    this.#paused.delete(state);
    return this.#play(call, round);
  }

  async #play(call: AskingCall, round: Round): Promise<Result> {
    const inputRequests = await call.play(round);
    if (!inputRequests) return call.result;
    const requestState = randomUUID();
    this.#paused.set(requestState, call);
    void call.ended.then(() => setTimeout(() => this.#paused.delete(requestState), KEEP_ENDED_MS).unref());
    return { resultType: "input_required", inputRequests, requestState };
  }
}

class AskingCall {
  readonly subject: string;
  readonly result: Promise<Result>;
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #questions = new Map<string, { request: object; settle(answer: Elicited): void }>();
  #asked = 0;
  #hasEnded = false;
  /** Those of the request that is open, if one is. */
  #options: CallOptions | undefined;
  #endRound: (() => void) | undefined;

  constructor(run: (options: CallOptions) => Promise<Result>, first: Round) {
    this.subject = first.subject;
    this.#options = first.options;
    this.result = run({
      signal: this.#stop.signal,
      onProgress: (progress) => this.#options?.onProgress?.(progress),
      onLog: (entry) => this.#options?.onLog?.(entry),
      elicit: (question, signal) => this.#ask(formRequest(question), signal),
    });
    const end = (): void => {
      this.#hasEnded = true;
      this.#endRound?.();
    };
    this.ended = this.result.then(end, end);
  }

  /** Runs until the call has questions, which it gives, or until it ends. */
  async play({ options, answers }: Round): Promise<Record<string, object> | undefined> {
    for (const [key, question] of this.#questions) {
      const answer = inputResponse(answers, key);
      if (answer.kind !== "elicit") continue;
      question.settle(toElicited(answer));
      this.#questions.delete(key);
    }
    // A request's signal also aborts once it is answered, which must not cancel a call that waits.
    const cancel = (): void => this.#stop.abort();
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener("abort", cancel);
    this.#options = options;
    while (!this.#hasEnded && this.#questions.size === 0) {
      await new Promise<void>((resolve) => {
        this.#endRound = resolve;
      });
    }
    this.#options = undefined;
    options.signal?.removeEventListener("abort", cancel);
    if (this.#hasEnded) return undefined;
    return Object.fromEntries([...this.#questions].map(([key, { request }]) => [key, request]));
  }

  #ask(request: object, signal: AbortSignal): Promise<Elicited> {
    return new Promise((settle, reject) => {
      signal.throwIfAborted();
      const key = `question-${++this.#asked}`;
      this.#questions.set(key, { request, settle });
      signal.addEventListener("abort", () => this.#questions.delete(key) && reject(signal.reason));
      this.#endRound?.();
    });
  }
}
