import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { Transport, TransportSendOptions } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Host } from "../../host/types.ts";
import { answeredId, cancelledId, RpcError, requestIdOf } from "../messages.ts";
import { SessionServer } from "../session-server.ts";
import { finish, sendEvent, sendJson } from "./responses.ts";

/** The response to one POST, and how many of its requests are still open. */
type Reply = { response: ServerResponse; open: number };

/**
 * One client's session, as Streamable HTTP defines it up to protocol 2025-11-25. The SDK's own transport
 * queues without bound for a client that stops reading, and builds web streams for every call.
 */
export class HttpSession implements Transport {
  readonly sessionId = randomUUID();
  readonly server: SessionServer;
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly #replies = new Map<RequestId | undefined, Reply>();
  #stream: ServerResponse | undefined;
  /** Changes that came while no stream was open, each once. */
  readonly #missed = new Map<string, JSONRPCMessage>();
  #lastUsed = Date.now();

  constructor(host: Host) {
    this.server = new SessionServer(host, this);
  }

  get idleMs(): number {
    return this.#stream || this.#replies.size > 0 ? 0 : Date.now() - this.#lastUsed;
  }

  async start(): Promise<void> {}

  post(messages: JSONRPCMessage[], isBatch: boolean, response: ServerResponse): void {
    this.#lastUsed = Date.now();
    const ids = messages.map(requestIdOf).filter((id) => id !== undefined);
    if (ids.some((id, index) => this.#replies.has(id) || ids.indexOf(id) < index)) {
      throw new RpcError(ErrorCode.InvalidRequest, "Another open request of this session has the same id");
    }
    const reply = { response, open: ids.length };
    for (const id of ids) this.#replies.set(id, reply);
    if (ids.length === 0) response.writeHead(202).end();
    else if (isBatch) sendEvent(response);
    for (const message of messages) {
      this.onmessage?.(message);
      this.#settle(cancelledId(message));
    }
  }

  /** Opens the stream for messages that belong to no request. It replaces one whose end may have gone unseen. */
  listen(response: ServerResponse): void {
    if (this.#stream) finish(this.#stream);
    this.#stream = response;
    response.on("close", () => {
      if (this.#stream === response) this.#stream = undefined;
      this.#lastUsed = Date.now();
    });
    sendEvent(response);
    for (const message of this.#missed.values()) sendEvent(response, message);
    this.#missed.clear();
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!("method" in message)) return this.#settle(answeredId(message), message);
    if (options?.relatedRequestId === undefined) {
      if (this.#stream) sendEvent(this.#stream, message);
      else this.#missed.set(JSON.stringify(message), message);
      return;
    }
    const response = this.#replies.get(options.relatedRequestId)?.response ?? this.#stream;
    if (!response || response.destroyed) throw new Error("its connection has closed");
    sendEvent(response, message);
  }

  /** Keeps clients and proxies from giving up on a quiet stream or a long call. */
  keepAlive(): void {
    for (const { response } of this.#replies.values()) sendEvent(response);
    if (this.#stream) sendEvent(this.#stream);
  }

  async close(): Promise<void> {
    for (const id of this.#replies.keys()) this.#settle(id);
    if (this.#stream) finish(this.#stream);
    this.#stream = undefined;
    this.onclose?.();
  }

  /** An answer with nothing before it goes as plain JSON, which is cheaper for both sides than a stream. */
  #settle(id: RequestId | undefined, answer?: JSONRPCMessage): void {
    const reply = this.#replies.get(id);
    if (!reply) return;
    this.#replies.delete(id);
    this.#lastUsed = Date.now();
    if (answer && !reply.response.headersSent) {
      sendJson(reply.response, 200, answer);
      return;
    }
    sendEvent(reply.response, answer);
    if (--reply.open === 0) finish(reply.response);
  }
}
