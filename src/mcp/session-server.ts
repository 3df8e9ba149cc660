/** Protocols up to 2025-11-25: a handshake, then a session in which the server may ask back. */
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  ElicitResultSchema,
  ErrorCode,
  type JSONRPCRequest,
  type Request,
} from "@modelcontextprotocol/sdk/types.js";
import * as v from "valibot";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { MAX_TIMER_MS } from "../api/timers.ts";
import type { CallOptions, Host } from "../host/types.ts";
import { formRequest, showsForms, toElicited } from "./forms.ts";
import { checkParams, HANDLERS, type Result, uriParams } from "./handlers.ts";
import { SERVER_INFO, SERVER_OPTIONS } from "./identity.ts";
import { RpcError } from "./messages.ts";
import {
  type Change,
  clientLeft,
  LOG_LEVELS,
  type Notification,
  notificationOf,
  reporters,
} from "./notifications.ts";

type Exchange = RequestHandlerExtra<Request, Notification>;

const MAX_SUBSCRIPTIONS = 1024;

export class SessionServer {
  readonly #host: Host;
  readonly #server = new Server<Request, Notification>(SERVER_INFO, SERVER_OPTIONS);
  readonly #subscriptions = new Set<string>();
  #logLevel = "info";

  /** Takes messages from `transport` at once. */
  constructor(host: Host, transport: Transport) {
    this.#host = host;
    this.#server.removeRequestHandler("logging/setLevel");
    // A handler set by method would have each call and its result parsed again, and null arguments refused.
    this.#server.fallbackRequestHandler = async (request, exchange) => this.#answer(request, exchange);
    void this.#server.connect(transport);
  }

  announce(change: Change): void {
    if (change.kind === "resource_updated" && !this.#subscriptions.has(change.uri)) return;
    this.#server.notification(notificationOf(change)).catch(clientLeft);
  }

  #answer({ method, params }: JSONRPCRequest, exchange: Exchange): Result | Promise<Result> {
    const handler = HANDLERS.get(method);
    if (handler) return handler(this.#host, params, this.#callOptions(exchange));
    switch (method) {
      case "logging/setLevel":
        this.#logLevel = checkParams(v.object({ level: v.picklist(LOG_LEVELS) }), params).level;
        return {};
      case "resources/subscribe":
        if (this.#subscriptions.size >= MAX_SUBSCRIPTIONS) {
          throw new RpcError(
            ErrorCode.InvalidRequest,
            `A session may hold ${MAX_SUBSCRIPTIONS} subscriptions`,
          );
        }
        this.#subscriptions.add(checkParams(uriParams, params).uri);
        return {};
      case "resources/unsubscribe":
        this.#subscriptions.delete(checkParams(uriParams, params).uri);
        return {};
      default:
        throw new RpcError(ErrorCode.MethodNotFound, `Method not found: ${method}`);
    }
  }

  #callOptions(exchange: Exchange): CallOptions {
    return {
      signal: exchange.signal,
      elicit: showsForms(this.#server.getClientCapabilities()) ? askThrough(exchange) : undefined,
      ...reporters(exchange.sendNotification, exchange._meta?.progressToken, this.#logLevel),
    };
  }
}

function askThrough(exchange: Exchange): CallOptions["elicit"] {
  return async (question, signal) => {
    const request = formRequest(question);
    try {
      // The call's own deadline ends a question, so the SDK's gets the longest that a timer allows.
      return toElicited(
        await exchange.sendRequest(request, ElicitResultSchema, { signal, timeout: MAX_TIMER_MS }),
      );
    } catch (error) {
      throw new ToolbayError({
        code: "CANNOT_ASK_USER",
        message: `The client did not show the form: ${messageOf(error)}`,
        hint: "A form's fields are strings, numbers, booleans and choices, with no nesting.",
      });
    }
  };
}
