import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, ToolbayError } from "../../api/fault.ts";
import type { Host } from "../../host/types.ts";
import { RpcError } from "../messages.ts";
import { bearerOf, checkAddress, isLoopback, isSecret } from "./access.ts";
import { McpEndpoint } from "./endpoint.ts";
import { askForToken, HttpError, refuse } from "./responses.ts";
import { loadToken, newSecret } from "./token.ts";

const MAX_CONNECTIONS = 2048;
/** Longer than clients keep a connection, so that none is closed just as a request sets out on it. */
const KEEP_CONNECTION_MS = 120_000;

export interface HttpOptions {
  /** 0 takes a free one. */
  port: number;
  /** False lets in any program on this machine, and is refused for any address but loopback. */
  auth: boolean;
  /** The address to listen on. The default is 127.0.0.1. */
  bind?: string;
  /** Answers every path but `/mcp`, behind the same Host, Origin and token checks. */
  routes?: (request: IncomingMessage, response: ServerResponse, url: URL) => unknown;
  /** The body of the 401 for `GET /`: a page with no data in it, which may have kept its key over a reload. */
  lockedPage?: (response: ServerResponse) => unknown;
}

export interface HttpServer {
  /** The MCP endpoint. */
  readonly url: string;
  /** The variable or file that holds the bearer token, if one is wanted. */
  readonly tokenSource: string | undefined;
  /**
   * Where a browser can open the page at `/`. Its `token` parameter holds a key that lasts as long as this
   * server: the page passes it on, as a bearer token or, in a GET, as the same parameter. There is no cookie,
   * since a browser would hand that to every other port of this machine.
   */
  readonly pageUrl: string;
  /** Ends every session and connection. The host stays open. */
  close(): Promise<void>;
}

/** Serves MCP at `/mcp` to many clients, of either protocol generation. */
export async function serveHttp(host: Host, options: HttpOptions): Promise<HttpServer> {
  const { port, auth, bind = "127.0.0.1", routes, lockedPage } = options;
  if (!auth && !isLoopback(bind)) {
    throw new ToolbayError({
      code: "USAGE",
      message: `--no-auth is for loopback only: on "${bind}" anyone on the network could run your tools`,
      hint: "Leave out --no-auth or --bind.",
    });
  }
  const token = auth ? await loadToken(host.projectRoot) : undefined;
  const pageKey = newSecret();
  const endpoint = new McpEndpoint(host);

  function checkToken(request: IncomingMessage, inQuery?: string | null): void {
    if (!token) return;
    const bearer = bearerOf(request);
    if (isSecret(bearer, token.value) || isSecret(bearer ?? inQuery, pageKey)) return;
    throw new HttpError(
      401,
      "Send the header Authorization: Bearer TOKEN. The server printed where its token is.",
    );
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    checkAddress(request, bind);
    if (/^\/mcp\/?(\?|$)/.test(request.url ?? "")) {
      checkToken(request);
      return endpoint.handle(request, response);
    }
    const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
    if (lockedPage && token && request.method === "GET" && request.url === "/" && !bearerOf(request))
      return lockedPage(askForToken(response));
    checkToken(request, request.method === "GET" ? url.searchParams.get("token") : undefined);
    if (!routes) throw new HttpError(404, "Nothing is here. MCP is at /mcp.");
    return routes(request, response, url);
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else
        refuse(
          response,
          error instanceof RpcError ? error : new HttpError(500, messageOf(error), ErrorCode.InternalError),
        );
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.keepAliveTimeout = KEEP_CONNECTION_MS;
  try {
    await once(server.listen(port, bind), "listening");
  } catch (error) {
    await endpoint.close();
    const hint = "Choose another port, or 0 for any free one.";
    throw new ToolbayError({ code: "USAGE", message: `Cannot serve HTTP: ${messageOf(error)}`, hint });
  }
  const origin = originOf(server.address() as AddressInfo);
  return {
    url: `${origin}/mcp`,
    tokenSource: token?.source,
    pageUrl: `${origin}/${token ? `?token=${pageKey}` : ""}`,
    async close() {
      const closed = once(server.close(), "close");
      await endpoint.close();
      server.closeAllConnections();
      await closed;
    },
  };
}

function originOf({ address, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
