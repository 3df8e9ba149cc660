import { type Fault, ToolbayError, toFault } from "../api/fault.ts";
import { DEFAULT_TIMEOUT_MS, type Permissions } from "../config/schema.ts";
import type { EditorCall } from "../editor/editor.ts";
import type { CallOptions } from "./types.ts";

const MAX_CALL_DEPTH = 16;

/** The plugin that makes a call, when it does not come from a client. */
export interface Caller {
  id: string;
  permissions: Permissions | undefined;
  isSettingUp: boolean;
}

const CANCELLED: Fault = { code: "CANCELLED", message: "The call was cancelled" };

/** One request on its way, and whatever it starts. It always ends: by its work, by an abort or by its deadline. */
export class Call {
  readonly label: string;
  readonly options: CallOptions;
  readonly caller: Caller | undefined;
  /** Shared with the calls inside it, so that no route hides an old version. */
  readonly notices: Set<string>;
  /** Why it was aborted. */
  fault: Fault | undefined;
  /** Tells whoever does the work. */
  onAbort: ((fault: Fault) => void) | undefined;

  readonly #parent: Call | undefined;
  readonly #depth: number;
  #children: Set<Call> | undefined;
  #editorWork: Promise<unknown> | undefined;
  #controller: AbortController | undefined;
  #interrupt: ((error: Error) => void) | undefined;
  #deadline = Number.POSITIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #isDone = false;

  constructor(label: string, options: CallOptions, parent?: Call, caller?: Caller) {
    this.label = label;
    this.options = options;
    this.caller = caller;
    this.#parent = parent;
    this.#depth = parent ? parent.#depth + 1 : 0;
    this.notices = parent?.notices ?? new Set();
  }

  get isNested(): boolean {
    return this.#parent !== undefined || this.caller !== undefined;
  }

  /** Made on demand: it is the dearest part of a call, and few calls need one. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.fault) this.#controller.abort(new ToolbayError(this.fault));
    return this.#controller.signal;
  }

  child(label: string, caller: Caller | undefined = this.caller): Call {
    return new Call(label, { ...this.options, signal: undefined }, this, caller);
  }

  /** Starts the clock again. A call never outlasts the one that it is part of. */
  setTimeout(ms: number): void {
    clearTimeout(this.#timer);
    const inherited = this.#parent ? this.#parent.#deadline : Number.POSITIVE_INFINITY;
    this.#deadline = Math.min(Date.now() + ms, inherited);
    if (this.#deadline === inherited || this.fault) return;
    this.#timer = setTimeout(() => this.abort(timedOut(this.label, ms)), ms);
  }

  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    const { signal } = this.options;
    const cancel = (): void => this.abort(CANCELLED);
    try {
      this.#begin();
      signal?.addEventListener("abort", cancel);
      return await new Promise<Value>((resolve, reject) => {
        this.#interrupt = reject;
        work().then(resolve, reject);
      });
    } catch (error) {
      throw this.fault ? new ToolbayError(await this.#explainAbort(this.fault)) : error;
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#isDone = true;
      this.#release();
    }
  }

  /** Hands this call to the editor, whose own account of an abort says whether the command may have run. */
  askEditor<Value>(ask: (call: EditorCall) => Promise<Value>): Promise<Value> {
    const work = ask({ signal: this.signal, deadline: this.#deadline, onProgress: this.options.onProgress });
    this.#editorWork = work;
    return work;
  }

  abort(fault: Fault): void {
    if (this.fault) return;
    this.fault = fault;
    const error = new ToolbayError(fault);
    this.#interrupt?.(error);
    this.#controller?.abort(error);
    for (const child of this.#children ?? []) child.abort(fault);
    if (!this.#isDone) this.onAbort?.(fault);
  }

  throwIfAborted(): void {
    if (this.fault) throw new ToolbayError(this.fault);
  }

  #begin(): void {
    const parent = this.#parent;
    parent?.throwIfAborted();
    if (this.options.signal?.aborted) throw new ToolbayError(CANCELLED);
    if (this.#depth > MAX_CALL_DEPTH) {
      const message = `Calls are nested more than ${MAX_CALL_DEPTH} deep, at ${this.label}`;
      throw new ToolbayError({
        code: "LIMIT_EXCEEDED",
        message,
        hint: "Look for tools that call each other.",
      });
    }
    if (parent) parent.#children = (parent.#children ?? new Set()).add(this);
    this.setTimeout(parent ? Number.POSITIVE_INFINITY : DEFAULT_TIMEOUT_MS);
  }

  /** The clock runs on for work that the tool started and did not wait for. */
  #release(): void {
    if (!this.#isDone || this.#children?.size) return;
    clearTimeout(this.#timer);
    const parent = this.#parent;
    if (!parent) return;
    parent.#children?.delete(this);
    parent.#release();
  }

  #pendingEditorWork(): Promise<unknown>[] {
    const nested = [...(this.#children ?? [])].flatMap((child) => child.#pendingEditorWork());
    return this.#editorWork ? [this.#editorWork, ...nested] : nested;
  }

  async #explainAbort(fault: Fault): Promise<Fault> {
    const accounts = (await Promise.allSettled(this.#pendingEditorWork()))
      .flatMap((outcome) => (outcome.status === "rejected" ? [toFault(outcome.reason, fault.code)] : []))
      .filter(({ code }) => code !== fault.code);
    const account = accounts.find(({ code }) => code === "OUTCOME_UNKNOWN") ?? accounts[0];
    return account ? { ...account, message: `${account.message} (${fault.code}: ${fault.message})` } : fault;
  }
}

function timedOut(label: string, ms: number): Fault {
  return {
    code: "TIMED_OUT",
    message: `${label} timed out: it did not finish within its deadline of ${ms} ms`,
    hint: 'If it needs longer, raise "timeoutMs" on the tool, or for its plugin in the config.',
  };
}
