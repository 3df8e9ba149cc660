/** The `/mcp` path: finds each request's session, or hands it to the stateless protocol. */
import { Buffer } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ErrorCode, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { isRecord } from "../../api/schema.ts";
import type { Host } from "../../host/types.ts";
import {
  isStateless,
  MAX_MESSAGE_BYTES,
  parseJson,
  RpcError,
  requestIdOf,
  toMessage,
  tooLarge,
} from "../messages.ts";
import { onChange } from "../notifications.ts";
import { finish, HttpError, refuse, write } from "./responses.ts";
import { HttpSession } from "./session.ts";

const IDLE_MS = 30 * 60_000;
const KEEP_ALIVE_MS = 15_000;
const MAX_SESSIONS = 1000;
const MAX_BATCH = 100;

export class McpEndpoint {
  readonly #host: Host;
  readonly #sessions = new Map<string, HttpSession>();
  readonly #stopListening: () => void;
  readonly #sweeper = setInterval(() => this.#sweep(), KEEP_ALIVE_MS).unref();
  #stateless: Promise<McpHttpHandler> | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#stopListening = onChange(host, (change) => {
      for (const session of this.#sessions.values()) session.server.announce(change);
      void this.#stateless?.then((handler) => handler.bus.publish(change));
    });
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "POST") return this.#post(request, response);
    if (request.method === "GET" && request.headers["mcp-session-id"])
      return this.#sessionOf(request).listen(response);
    if (request.method !== "DELETE") throw new HttpError(405, "This is an MCP endpoint. Begin with a POST.");
    this.#end(this.#sessionOf(request));
    response.end();
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#stopListening();
    for (const session of this.#sessions.values()) this.#end(session);
    await (await this.#stateless)?.close();
  }

  async #post(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
      throw new HttpError(415, "The Content-Type has to be application/json");
    }
    const body = parseJson(await readBody(request));
    const isHandshake = isRecord(body) && body.method === "initialize";
    const isInSession = isHandshake || request.headers["mcp-session-id"] || hasSessionVersion(request);
    if (isStateless(body) || !isInSession) return this.#postStateless(request, body, response);
    try {
      const isBatch = Array.isArray(body) && body.length > 0 && body.length <= MAX_BATCH;
      const messages = (isBatch ? body : [body]).map(toMessage);
      const session = isHandshake ? this.#begin() : this.#sessionOf(request);
      response.setHeader("mcp-session-id", session.sessionId);
      session.post(messages, isBatch, response);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      refuse(response, error, requestIdOf(body));
    }
  }

  async #postStateless(
    request: IncomingMessage,
    parsedBody: unknown,
    response: ServerResponse,
  ): Promise<void> {
    const gone = new AbortController();
    response.on("close", () => response.writableEnded || gone.abort());
    this.#stateless ??= import("../stateless-server.ts").then((sdk) =>
      sdk.createStatelessHandler(this.#host),
    );
    const init = { method: "POST", headers: request.headers as Record<string, string>, signal: gone.signal };
    const answer = await (await this.#stateless).fetch(new Request("http://localhost/mcp", init), {
      parsedBody,
    });
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    // Read without waiting for the client: the SDK would otherwise queue for it, where nothing sets a bound.
    for await (const chunk of answer.body ?? []) {
      // A Request that has been garbage-collected no longer passes an abort on. Leaving cancels the stream.
      if (response.destroyed) return;
      write(response, chunk);
    }
    finish(response);
  }

  #begin(): HttpSession {
    if (this.#sessions.size >= MAX_SESSIONS) {
      const idlest = [...this.#sessions.values()].reduce((one, other) =>
        other.idleMs > one.idleMs ? other : one,
      );
      if (idlest.idleMs === 0) throw new HttpError(503, `All ${MAX_SESSIONS} sessions are in use`);
      this.#end(idlest);
    }
    const session = new HttpSession(this.#host);
    this.#sessions.set(session.sessionId, session);
    return session;
  }

  #sessionOf(request: IncomingMessage): HttpSession {
    const id = request.headers["mcp-session-id"];
    if (!id) throw new HttpError(400, "The Mcp-Session-Id header is missing. Begin with initialize.");
    const session = this.#sessions.get(`${id}`);
    if (!session) throw new HttpError(404, "Session not found. Begin a new one with initialize.");
    if (hasSessionVersion(request)) return session;
    throw new HttpError(
      400,
      `In a session, MCP-Protocol-Version is one of ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}`,
    );
  }

  #sweep(): void {
    for (const session of this.#sessions.values()) {
      if (session.idleMs >= IDLE_MS) this.#end(session);
      else session.keepAlive();
    }
  }

  #end(session: HttpSession): void {
    this.#sessions.delete(session.sessionId);
    void session.close();
  }
}

function hasSessionVersion({ headers }: IncomingMessage): boolean {
  const version = headers["mcp-protocol-version"];
  return version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(`${version}`);
}

/** Past the limit the rest is read and dropped: a client that is still sending would miss the refusal. */
export function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const refuseBody = (): void => {
      chunks.length = 0;
      request.off("data", collect).resume();
      reject(new HttpError(413, tooLarge().message, ErrorCode.InvalidRequest));
    };
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > MAX_MESSAGE_BYTES) refuseBody();
    };
    request
      .on("data", collect)
      .on("error", reject)
      .on("end", () => resolve(Buffer.concat(chunks)));
    if (Number(request.headers["content-length"]) > MAX_MESSAGE_BYTES) refuseBody();
  });
}
