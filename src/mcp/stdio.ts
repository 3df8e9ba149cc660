import process from "node:process";
import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Host } from "../host/types.ts";
import { LineSplitter } from "./lines.ts";
import {
  answeredId,
  cancelledId,
  errorAnswer,
  isStateless,
  MAX_UNREAD_BYTES,
  parseJson,
  type RpcError,
  requestIdOf,
  toMessage,
  tooLarge,
} from "./messages.ts";
import { onChange } from "./notifications.ts";
import { SessionServer } from "./session-server.ts";

/** How long requests that came just before the end of input have to finish. Closing the host takes up to 1 s more. */
const GRACE_MS = 700;

// An id before the params or last of all is surely the request's own, and not one among its arguments.
const ID_AT_START = /^\s*\{[^{[]*?"id"\s*:\s*(-?\d+|"[^"\\]*")\s*,/;
const ID_AT_END = /"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}[\]]*\}\s*$/;

/** Serves one client, of either protocol generation. Resolves when that client has gone. */
export function serveStdio(host: Host, input: Readable, output: Writable): Promise<void> {
  return new Promise((resolve) => new StdioConnection(host, input, output, resolve).listen());
}

class StdioConnection {
  readonly #host: Host;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #end: () => void;
  readonly #unanswered = new Set<RequestId | undefined>();
  #session: Transport | undefined;
  #stateless: Promise<Transport> | undefined;
  #hasInputEnded = false;

  constructor(host: Host, input: Readable, output: Writable, end: () => void) {
    this.#host = host;
    this.#input = input;
    this.#output = output;
    this.#end = end;
  }

  listen(): void {
    const lines = new LineSplitter({
      line: (bytes) => this.#receive(bytes),
      overlong: (start, end) => {
        const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1];
        this.#write(errorAnswer(tooLarge(), id?.startsWith('"') ? id.slice(1, -1) : id && Number(id)));
      },
    });
    this.#output.on("error", this.#end).on("drain", () => this.#input.resume());
    this.#input.on("error", this.#end).on("data", (chunk) => lines.push(chunk));
    this.#input.on("end", () => {
      lines.endLine();
      this.#hasInputEnded = true;
      setTimeout(this.#end, this.#unanswered.size > 0 ? GRACE_MS : 0);
    });
  }

  #receive(bytes: Uint8Array): void {
    let value: unknown;
    let message: JSONRPCMessage;
    try {
      value = parseJson(bytes);
      message = toMessage(value);
    } catch (error) {
      this.#write(errorAnswer(error as RpcError, requestIdOf(value)));
      return;
    }
    const method = "method" in message ? message.method : undefined;
    const id = requestIdOf(message);
    if (id === undefined) this.#unanswered.delete(cancelledId(message));
    else if (method !== "subscriptions/listen") this.#unanswered.add(id);

    // A client may try the stateless protocol first, and then fall back on the handshake.
    if (isStateless(message) || (this.#stateless && !this.#session && method !== "initialize")) {
      this.#stateless ??= this.#openStateless();
      void this.#stateless.then((transport) => transport.onmessage?.(message));
    } else {
      this.#session ??= this.#openSession();
      this.#session.onmessage?.(message);
    }
  }

  #openSession(): Transport {
    const transport = this.#transport();
    const server = new SessionServer(this.#host, transport);
    onChange(this.#host, (change) => server.announce(change));
    return transport;
  }

  async #openStateless(): Promise<Transport> {
    const transport = this.#transport();
    const { serveStatelessStream } = await import("./stateless-server.ts");
    serveStatelessStream(this.#host, transport);
    return transport;
  }

  #transport(): Transport {
    return {
      start: async () => {},
      close: async () => this.#end(),
      send: async (message) => this.#send(message),
    };
  }

  #send(message: JSONRPCMessage): void {
    const isStalled = this.#output.writableLength > MAX_UNREAD_BYTES;
    if (isStalled && !("id" in message) && "method" in message && !message.method.endsWith("list_changed"))
      return;
    this.#write(message);
    this.#unanswered.delete(answeredId(message));
    if (this.#hasInputEnded && this.#unanswered.size === 0) this.#end();
  }

  #write(message: object): void {
    // The answers of one tick share a system call.
    if (!this.#output.writableCorked) {
      this.#output.cork();
      process.nextTick(() => this.#output.uncork());
    }
    this.#output.write(`${JSON.stringify(message)}\n`);
    if (this.#output.writableLength > MAX_UNREAD_BYTES) this.#input.pause();
  }
}
