/** The page's side of the HTTP server. Requests arrive with their Host, Origin and token checked. */
import type { ServerResponse } from "node:http";
import { isRecord } from "../api/schema.ts";
import { readBody } from "../mcp/http/endpoint.ts";
import type { HttpOptions } from "../mcp/http/index.ts";
import { finish, HttpError, sendJson, write } from "../mcp/http/responses.ts";
import { parseJson } from "../mcp/messages.ts";
import { feedPage, type Workbench } from "./feed.ts";
import type { CallNews } from "./messages.ts";
import { loadPage, type Page } from "./page-document.ts";

export function pageRoutes(bench: Workbench): Pick<HttpOptions, "routes" | "lockedPage"> {
  let page: Promise<Page> | undefined;
  const sendPage = async (response: ServerResponse, status: number): Promise<void> => {
    page ??= loadPage();
    const { html, headers } = await page;
    finish(keepPrivate(response).writeHead(status, headers), html);
  };
  const routes: HttpOptions["routes"] = async (request, response, { pathname, searchParams }) => {
    keepPrivate(response);
    switch (`${request.method} ${pathname}`) {
      case "GET /":
        return await sendPage(response, 200);
      case "GET /events":
        return feedPage(bench, response);
      case "GET /call": {
        const call = bench.calls.find(Number(searchParams.get("id")));
        if (!call) throw new HttpError(404, "That call is too old: its result is no longer kept.");
        return sendJson(response, 200, call);
      }
      case "POST /call":
        return await makeCall(bench, parseJson(await readBody(request)), response);
      default:
        throw new HttpError(404, "Nothing is here. The page is at /, and MCP at /mcp.");
    }
  };
  return { routes, lockedPage: (response) => sendPage(response, 401) };
}

function keepPrivate(response: ServerResponse): ServerResponse {
  return response
    .setHeader("cache-control", "no-store")
    .setHeader("referrer-policy", "no-referrer")
    .setHeader("x-content-type-options", "nosniff");
}

/** Answers in lines of JSON, of which the last is the result. A page that hangs up cancels its call. */
async function makeCall({ calls }: Workbench, body: unknown, response: ServerResponse): Promise<void> {
  if (!isRecord(body) || typeof body.name !== "string" || !isRecord(body.args))
    throw new HttpError(400, 'A call is { "name": string, "args": object }');
  const gone = new AbortController();
  response.on("close", () => gone.abort()).writeHead(200, { "content-type": "application/x-ndjson" });
  const tell = (news: CallNews): void => {
    if (!response.writableEnded) write(response, `${JSON.stringify(news)}\n`);
  };
  const call = await calls.make("page", body.name, body.args, {
    signal: gone.signal,
    onProgress: (progress) => tell({ progress }),
    onLog: (log) => tell({ log }),
  });
  tell({ call });
  finish(response);
}
