/** JSON-RPC as both transports and both protocol generations share it. */
import {
  ErrorCode,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** How much a client may leave unread before it counts as stalled. */
export const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/** Both SDKs send a thrown error's `code`, `message` and `data`. */
export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function errorAnswer({ code, message }: RpcError, id: RequestId | null = null): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export function tooLarge(): RpcError {
  const advice = "Put large data in a file and pass its path.";
  return new RpcError(
    ErrorCode.InvalidRequest,
    `The request is over ${MAX_MESSAGE_BYTES >> 20} MiB. ${advice}`,
  );
}

const utf8 = new TextDecoder();

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new RpcError(ErrorCode.ParseError, `The request is not JSON: ${messageOf(error)}`);
  }
}

/** The SDK would drop a malformed request, and leave its sender waiting. */
export function toMessage(value: unknown): JSONRPCMessage {
  if (JSONRPCMessageSchema.safeParse(value).success) return value as JSONRPCMessage;
  const shape = '{ "jsonrpc": "2.0", "id": 1, "method": "…", "params": { … } }';
  throw new RpcError(ErrorCode.InvalidRequest, `The request is not one JSON-RPC message, such as ${shape}`);
}

/** The id of a request, however malformed the rest of it is. */
export function requestIdOf(value: unknown): RequestId | undefined {
  if (!isRecord(value) || "result" in value || "error" in value) return undefined;
  return typeof value.id === "string" || typeof value.id === "number" ? value.id : undefined;
}

/** The request that a message answers, if it is an answer. */
export function answeredId(message: JSONRPCMessage): RequestId | undefined {
  return "method" in message ? undefined : message.id;
}

/** The request that a message cancels, if it is a cancellation. No answer to that request will follow. */
export function cancelledId(message: JSONRPCMessage): RequestId | undefined {
  const isCancellation = "method" in message && message.method === "notifications/cancelled";
  return isCancellation ? (message.params?.requestId as RequestId | undefined) : undefined;
}

/** From protocol 2026-07-28 on there is no handshake: each request names its version. */
export function isStateless(value: unknown): boolean {
  const meta = isRecord(value) && isRecord(value.params) && value.params._meta;
  return isRecord(meta) && "io.modelcontextprotocol/protocolVersion" in meta;
}
