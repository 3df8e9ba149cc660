import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { connect, type Socket } from "node:net";
import pLimit from "p-limit";
import type { Sending } from "../adapter.ts";
import { parseExactRecord, stringifyExact } from "../exact-json.ts";
import { tooLarge } from "../obstacles.ts";

const MAX_LINE_BYTES = 64 * 2 ** 20;
/** Version 2.1 drops a client that says nothing for 10 s, even in the middle of a call. */
const KEEP_ALIVE_MS = 2000;
/** How long the reply to an abandoned request may hold up the rest. Unity drops some replies silently. */
const ABANDONED_MS = 1000;

export type Message = Record<string, unknown>;

type Pending = { resolve(reply: Message): void; reject(error: Error): void };

interface WireEvents {
  signal: AbortSignal;
  onNotice(notice: Message): void;
  onClose(): void;
}

/**
 * Lines of JSON to and from Unity's bridge. Unity garbles a request whose start it reads together with the
 * end of another, so a request is written only when everything before it has been answered.
 */
export class Wire {
  /** Whether anybody was listening. */
  wasAccepted = false;

  readonly #socket: Socket;
  readonly #pending = new Map<string, Pending>();
  readonly #inTurn = pLimit(1);
  #keepAlive?: NodeJS.Timeout;
  #pong?: Promise<unknown>;
  #dropped?: Error;

  constructor(path: string, { signal, onNotice, onClose }: WireEvents) {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => this.#socket.destroy());
    let partial = "";
    this.#socket = connect({ path }, () => {
      this.wasAccepted = true;
    })
      .setEncoding("utf8")
      .on("data", (chunk: string) => {
        // Only the new chunk is searched: a capture's line runs to many megabytes.
        const [first, ...others] = chunk.split("\n");
        const lines = [partial + first, ...others];
        partial = lines.pop() ?? "";
        for (const line of lines) this.#receive(line, onNotice);
      })
      .on("error", () => {}) // "close" follows.
      .on("close", () => {
        clearTimeout(this.#keepAlive);
        this.#dropped = new Error("the connection dropped");
        onClose();
        for (const { reject } of this.#pending.values()) reject(this.#dropped);
      });
  }

  /** Gives the reply, whatever its status. Rejects only if none can come. */
  request(type: string, params: object, sending?: Sending): Promise<Message> {
    const requestId = randomUUID();
    const line = stringifyExact({ type, params, requestId });
    const bytes = Buffer.byteLength(line);
    if (bytes >= MAX_LINE_BYTES) throw tooLarge(bytes, MAX_LINE_BYTES);

    return this.#inTurn(async () => {
      // A command written to a link that has just died would end as unknown, when it could have waited.
      await (sending ? this.#ping() : this.#pong);
      if (!sending) return this.#exchange(requestId, line);
      sending.signal.throwIfAborted();
      let giveUp: NodeJS.Timeout | undefined;
      const abandon = (): void => {
        giveUp = setTimeout(() => this.#socket.destroy(), ABANDONED_MS).unref();
      };
      sending.signal.addEventListener("abort", abandon);
      return this.#exchange(requestId, line, sending.onSent).finally(() => {
        sending.signal.removeEventListener("abort", abandon);
        clearTimeout(giveUp);
      });
    });
  }

  /** Unity answers these off its main thread, so one may pass a command that was read long ago. */
  #ping(): Promise<unknown> {
    const requestId = randomUUID();
    this.#pong ??= this.#exchange(requestId, JSON.stringify({ type: "ping", requestId })).finally(() => {
      this.#pong = undefined;
    });
    return this.#pong;
  }

  #exchange(requestId: string, line: string, onSent?: () => void): Promise<Message> {
    return new Promise<Message>((resolve, reject) => {
      if (this.#dropped) throw this.#dropped;
      this.#pending.set(requestId, { resolve, reject });
      // It is closing, which will reject this.
      if (!this.#socket.writable) return;
      onSent?.();
      clearTimeout(this.#keepAlive);
      // Counted from when the line has left, so that a ping never shares a read with its end.
      this.#socket.write(`${line}\n`, () => this.#scheduleKeepAlive());
    }).finally(() => this.#pending.delete(requestId));
  }

  #scheduleKeepAlive(): void {
    clearTimeout(this.#keepAlive);
    const ping = (): Promise<unknown> =>
      this.#ping().then(
        () => this.#scheduleKeepAlive(),
        () => {},
      );
    if (this.#socket.writable) this.#keepAlive = setTimeout(ping, KEEP_ALIVE_MS).unref();
  }

  #receive(line: string, onNotice: WireEvents["onNotice"]): void {
    const message = parseExactRecord(line);
    if (!message) return;
    const { requestId } = message;
    if (!("status" in message)) onNotice(message);
    else if (typeof requestId === "string") this.#pending.get(requestId)?.resolve(message);
    else if (message.error === "Bridge stopped") this.#socket.destroy();
    // Any other reply with no id is to a line that Unity could not read, which can only be the latest.
    else [...this.#pending.values()].at(-1)?.resolve(message);
  }
}
