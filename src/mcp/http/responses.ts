/** Writing to HTTP clients, none of which can make the host hold more than a bounded amount for it. */
import { Buffer } from "node:buffer";
import type { ServerResponse } from "node:http";
import { errorAnswer, MAX_UNREAD_BYTES, RpcError } from "../messages.ts";

const STALL_MS = 60_000;
/** JSON-RPC's code for a server's own errors. */
const SERVER_ERROR = -32000;

/** A request that is turned away before it reaches the protocol. */
export class HttpError extends RpcError {
  readonly status: number;

  constructor(status: number, message: string, code = SERVER_ERROR) {
    super(code, message);
    this.status = status;
  }
}

export function refuse(response: ServerResponse, error: RpcError, id?: string | number): void {
  const status = error instanceof HttpError ? error.status : 400;
  if (status === 401) askForToken(response);
  if (status === 405) response.setHeader("allow", "GET, POST, DELETE");
  sendJson(response, status, errorAnswer(error, id));
}

/** The header that every 401 has to carry. */
export function askForToken(response: ServerResponse): ServerResponse {
  return response.setHeader("www-authenticate", 'Bearer realm="toolbay"');
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  const body = JSON.stringify(value);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
  });
  finish(response, body);
}

/** Adds to an event stream, and begins it if need be. */
export function sendEvent(response: ServerResponse, message?: object): void {
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  write(response, message ? `event: message\ndata: ${JSON.stringify(message)}\n\n` : ": keep-alive\n\n");
}

export function write(response: ServerResponse, chunk: string | Uint8Array): void {
  if (response.writableLength > MAX_UNREAD_BYTES) response.destroy();
  else response.write(chunk);
}

export function finish(response: ServerResponse, body?: string): void {
  response.end(body);
  if (response.writableLength > 0) response.setTimeout(STALL_MS);
}
