import { ToolbayError } from "../api/fault.ts";
import type { ProcessFault } from "./messages.ts";
import { describeThrown } from "./thrown.ts";

type Params<Method> = Method extends (params: infer Value) => unknown ? Value : never;
type Result<Method> = Method extends (params: never) => infer Value ? Value : never;

export type Handlers<Methods> = {
  [Name in keyof Methods]: (
    params: Params<Methods[Name]>,
  ) => Result<Methods[Name]> | Promise<Result<Methods[Name]>>;
};

const MAX_FRAME_LENGTH = 128 * 1024 * 1024;
/** A frame this long goes out at once: a batch of many could outgrow the longest string. */
const LONG_FRAME = 32 * 1024;

type Reply = { result?: unknown; fault?: ProcessFault };
type Request = { id?: number; method: string; params: unknown };
type Frame = Request | (Reply & { id: number });

/**
 * Requests and replies in both directions. What one tick produces travels as one JSON string: that saves
 * system calls, and objects with half a surrogate pair in them would break Deno's own IPC encoding.
 */
export class Channel<Local, Remote> {
  handlers: Partial<Handlers<Local>> = {};

  readonly #write: (batch: string) => void;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #outbox: string[] = [];
  #lastId = 0;
  #closed: ProcessFault | undefined;

  constructor(write: (batch: string) => void) {
    this.#write = write;
  }

  async request<Name extends keyof Remote & string>(
    method: Name,
    params: Params<Remote[Name]>,
  ): Promise<Result<Remote[Name]>> {
    const { result, fault } = await new Promise<Reply>((resolve) => {
      const id = ++this.#lastId;
      this.#post({ id, method, params });
      if (this.#closed) resolve({ fault: this.#closed });
      else this.#waiting.set(id, resolve);
    });
    // Thrown after the await, so that its stack leads to whoever asked.
    if (fault) throw new ToolbayError(fault);
    return result as Result<Remote[Name]>;
  }

  /** Goes out at once, so that a log line or progress survives a busy loop that follows it. */
  notify<Name extends keyof Remote & string>(method: Name, params: Params<Remote[Name]>): void {
    this.#post({ method, params });
    this.#flush();
  }

  /** Throws if the batch is not one of ours. */
  receive(batch: string): void {
    for (const frame of JSON.parse(batch) as Frame[]) {
      if ("method" in frame) {
        void this.#answer(frame);
      } else {
        this.#waiting.get(frame.id)?.(frame);
        this.#waiting.delete(frame.id);
      }
    }
  }

  /** Fails the requests that wait, and all later ones. */
  close(fault: ProcessFault): void {
    this.#closed ??= fault;
    for (const resolve of this.#waiting.values()) resolve({ fault: this.#closed });
    this.#waiting.clear();
  }

  async #answer({ id, method, params }: Request): Promise<void> {
    try {
      const handler = this.handlers[method as keyof Local];
      if (!handler) throw new Error(`${method} is not available while a plugin is being read`);
      const result = await handler(params as never);
      if (id !== undefined) this.#post({ id, result });
    } catch (error) {
      if (id !== undefined) this.#post({ id, fault: describeThrown(error, "TOOL_FAILED") });
    }
  }

  #post(frame: Frame): void {
    if (this.#closed) return;
    const json = JSON.stringify(frame);
    if (json.length > MAX_FRAME_LENGTH) {
      const what = "method" in frame ? "The request was not sent: it" : "The call ran, but its result";
      throw new ToolbayError({
        code: "LIMIT_EXCEEDED",
        message: `${what} is over ${MAX_FRAME_LENGTH >> 20} MiB`,
        hint: "Put large data in a file and pass its path.",
      });
    }
    if (this.#outbox.push(json) === 1) void Promise.resolve().then(() => this.#flush());
    if (json.length > LONG_FRAME) this.#flush();
  }

  #flush(): void {
    const frames = this.#outbox;
    this.#outbox = [];
    if (frames.length > 0 && !this.#closed) this.#write(`[${frames.join(",")}]`);
  }
}
