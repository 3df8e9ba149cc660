import type { ToolsChangedEvent } from "../api/context.ts";
import { type Fault, ToolbayError } from "../api/fault.ts";
import type { Permissions } from "../config/schema.ts";
import type { Invocation, PublishedOffer } from "../plugin-process/messages.ts";
import type { ProcessLink } from "../runner/plugin-process.ts";
import { Admission } from "./admission.ts";
import { Call, type Caller } from "./call.ts";
import type { Services } from "./services.ts";

/** The plugin at the other end of a session. */
interface Peer {
  id: string;
  permissions: Permissions | undefined;
  onPublish(offers: PublishedOffer[]): void;
  onRefresh(): void;
  /** A call was aborted; `reply` settles if the plugin is still able to hear that. */
  onAbandon?(call: Call, reply: Promise<unknown>): void;
  /** Turns places in the bundle into places in the author's files. */
  mapText?(text: string): string;
}

/** The host's side of the talk with one running plugin: sends it calls, and serves its `ctx`. */
export class Session {
  readonly caller: Caller;

  readonly #link: ProcessLink;
  readonly #peer: Peer;
  readonly #services: Services;
  readonly #calls = new Map<number, Call>();
  /** What the plugin has asked of the host and is still waiting for. */
  readonly #requests = new Set<Call>();
  readonly #admission = new Admission();
  #lastCallId = 0;
  #isListening = false;
  #onDrained: (() => void) | undefined;

  constructor(link: ProcessLink, peer: Peer, services: Services) {
    this.#link = link;
    this.#peer = peer;
    this.#services = services;
    this.caller = { id: peer.id, permissions: peer.permissions, isSettingUp: false };
    this.#serve();
  }

  get running(): Call[] {
    return [...this.#calls.values()];
  }

  async invoke(key: string, invocation: Invocation, call: Call): Promise<unknown> {
    const callId = ++this.#lastCallId;
    const reply = this.#link.request("invoke", { callId, key, invocation });
    this.#calls.set(callId, call);
    call.onAbort = (fault) => {
      this.#link.notify("abort", { callId, fault });
      this.#peer.onAbandon?.(call, reply);
    };
    try {
      return await reply;
    } finally {
      this.#calls.delete(callId);
      if (this.#calls.size === 0) this.#onDrained?.();
    }
  }

  drained(): Promise<void> {
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#calls.size === 0) resolve();
    });
  }

  stopListening(): void {
    this.#services.events.off("tools", this.#forward);
  }

  end(fault: Fault): void {
    this.stopListening();
    for (const call of [...this.#calls.values(), ...this.#requests]) call.abort(fault);
  }

  readonly #forward = (event: ToolsChangedEvent): void => this.#link.notify("toolsChanged", event);

  #serve(): void {
    const { id, onPublish, onRefresh, mapText } = this.#peer;
    const { events, log, state, editor, callTool } = this.#services;
    const optionsOf = (callId = 0): Call["options"] => this.#calls.get(callId)?.options ?? {};
    this.#link.handlers = {
      ...this.#link.handlers,
      ping: () => {},
      publish: onPublish,
      refresh: onRefresh,
      listenToTools: () => {
        if (!this.#isListening) events.on("tools", this.#forward);
        this.#isListening = true;
      },
      resourceChanged: ({ uri }) => void events.emit("resourceChanged", uri),
      log: ({ callId, level, message }) => {
        const entry = log.write(id, level, mapText?.(message) ?? message);
        if (entry) optionsOf(callId).onLog?.(entry);
      },
      progress: ({ callId, ...progress }) => {
        if (Number.isFinite(progress.progress)) optionsOf(callId).onProgress?.(progress);
      },
      getState: ({ key }) => state.get(id, key),
      setState: ({ key, json }) => state.set(id, key, json),
      callTool: ({ callId, name, args }) =>
        this.#within(callId, name, args, (call) => callTool(name, args, call)),
      elicit: ({ callId, ...question }) =>
        this.#within(callId, "The question", question, (call) => {
          const { elicit = cannotAsk } = call.options;
          return call.run(async () => await elicit(question, call.signal));
        }),
      editorCall: ({ callId, name, args }) =>
        this.#within(callId, name, args, (call) => editor.call(name, args, call)),
      editorEvaluate: ({ callId, code }) =>
        this.#within(callId, "evaluate", code, (call) => editor.evaluate(code, call)),
      editorTools: () => editor.listTools(this.caller),
      editorStatus: () => editor.attachedStatus(this.caller),
    };
  }

  /** Makes a request part of the call that it came from. Outside any call, it has a deadline of its own. */
  async #within<Value>(
    callId: number | undefined,
    label: string,
    args: unknown,
    work: (call: Call) => Promise<Value>,
  ): Promise<Value> {
    const bytes = this.#admission.enter(args);
    const parent = this.#calls.get(callId ?? 0);
    const call = parent ? parent.child(label, this.caller) : new Call(label, {}, undefined, this.caller);
    this.#requests.add(call);
    try {
      return await work(call);
    } finally {
      this.#requests.delete(call);
      this.#admission.leave(bytes);
    }
  }
}

function cannotAsk(): never {
  throw new ToolbayError({
    code: "CANNOT_ASK_USER",
    message: "The user cannot be asked: this client does not support elicitation",
    hint: "Take the answer as an argument of the tool.",
  });
}
