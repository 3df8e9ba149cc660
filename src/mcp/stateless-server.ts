/** Protocol 2026-07-28: no handshake and no session. Loaded only once a client speaks it. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  LOG_LEVEL_META_KEY,
  type McpHttpHandler,
  Server,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { CallOptions, Host } from "../host/types.ts";
import { showsForms } from "./forms.ts";
import { HANDLERS } from "./handlers.ts";
import { SERVER_INFO, SERVER_OPTIONS } from "./identity.ts";
import { clientLeft, notificationOf, onChange, reporters } from "./notifications.ts";
import { PausedCalls } from "./paused-calls.ts";

/** Serves one connection for as long as the host lives. */
export function serveStatelessStream(host: Host, transport: Transport): void {
  const paused = new PausedCalls();
  let server: Server | undefined;
  const connect = (): Server => {
    server = createServer(host, paused);
    return server;
  };
  serveStdio(connect, { transport, legacy: "reject" });
  // The SDK passes each one to the subscriptions that asked for it, and drops it if there are none.
  onChange(host, (change) => server?.notification(notificationOf(change)).catch(clientLeft));
}

export function createStatelessHandler(host: Host): McpHttpHandler {
  const paused = new PausedCalls();
  return createMcpHandler(() => createServer(host, paused), { legacy: "reject" });
}

function createServer(host: Host, paused: PausedCalls): Server {
  const server = new Server(SERVER_INFO, SERVER_OPTIONS);
  for (const [method, handler] of HANDLERS) {
    // The SDK types each result by its method, which a table of methods cannot show.
    server.setRequestHandler(method as "ping", ({ params }, { mcpReq: request }: ServerContext) => {
      const envelope: Record<string, unknown> = request.envelope ?? {};
      const options: CallOptions = {
        signal: request.signal,
        ...reporters(
          request.notify,
          request._meta?.progressToken,
          envelope[LOG_LEVEL_META_KEY] as string | undefined,
        ),
      };
      const { name, uri } = (params ?? {}) as { name?: string; uri?: string };
      const round = { options, subject: `${method} ${name ?? uri}`, answers: request.inputResponses };
      const state = request.requestState<string>();
      if (state !== undefined || round.answers !== undefined) return paused.resume(state, round);
      if (!showsForms(envelope[CLIENT_CAPABILITIES_META_KEY])) return handler(host, params, options);
      return paused.start((asking) => handler(host, params, asking), round);
    });
  }
  return server;
}
