import { isDeepStrictEqual } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CallToolResultSchema,
  McpError,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { type ToolResult, textOf } from "../../api/content.ts";
import { clip } from "../../api/fault.ts";
import { MAX_TIMER_MS } from "../../api/timers.ts";
import { VERSION } from "../../api/version.ts";
import {
  endRefused,
  type Link,
  type LinkEvents,
  type RemoteTool,
  type Reply,
  Unavailable,
} from "../adapter.ts";
import { namedTools } from "../catalogue.ts";
import type { EditorOptions } from "../editor.ts";
import { parseExact } from "../exact-json.ts";
import { RELOADING, REVOKED, refused, refusedByUnity } from "../obstacles.ts";
import { toReply } from "../replies.ts";
import { openRoute } from "./transport.ts";

/** Deadlines are the caller's business, but the SDK insists on one. */
const NO_TIMEOUT = { timeout: MAX_TIMER_MS };

export async function connect(options: EditorOptions, events: LinkEvents): Promise<Link> {
  events.signal.throwIfAborted();
  const { transport, explain } = openRoute(options);
  const isRemote = options.config.url !== undefined;
  const client = new Client({ name: "toolbay", version: VERSION });
  const closed = new Promise<void>((resolve) => {
    events.signal.addEventListener("abort", () => client.close().then(resolve, resolve));
  });

  function checkAccess(error: unknown): void {
    if (error instanceof StreamableHTTPError && (error.code === 401 || error.code === 403)) {
      endRefused(
        events,
        refused(`HTTP ${error.code}`, "Check editor.headers, and the server's own settings."),
      );
    }
  }

  /** Passes on an error that the server itself sent. Any other means that the link is broken. */
  function onFailure(error: unknown): McpError {
    if (error instanceof McpError && client.transport) return error;
    checkAccess(error);
    events.onLost();
    const isSessionOver = error instanceof StreamableHTTPError && error.code === 404;
    throw isSessionOver ? new Unavailable(RELOADING) : new Error("the connection dropped");
  }

  async function fetchTools(cursor?: unknown): Promise<RemoteTool[]> {
    // Not `listTools`, which gives up the whole list over one null field.
    const request = { method: "tools/list", params: { cursor } };
    const page = await client.request(request, ResultSchema, NO_TIMEOUT);
    const tools = namedTools(page.tools).map((tool) => ({ ...tool, isConcurrent: true }));
    return page.nextCursor ? [...tools, ...(await fetchTools(page.nextCursor))] : tools;
  }

  const ping = (): Promise<unknown> => client.ping(NO_TIMEOUT).catch(onFailure);
  let tools: Promise<RemoteTool[] | McpError> | undefined;
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
    tools = undefined;
    events.onToolsChanged();
  });

  try {
    await client.connect(transport);
  } catch (error) {
    checkAccess(error);
    throw new Unavailable(explain(error));
  }
  client.onclose = events.onLost;
  // Over HTTP nothing closes: a broken stream is the only sign that the server may have gone.
  let probe: Promise<unknown> | undefined;
  client.onerror = () => {
    if (isRemote)
      probe ??= ping().then(
        () => (probe = undefined),
        () => {},
      );
  };

  return {
    closed,

    async listTools() {
      const offered = client.getServerCapabilities()?.tools;
      if (!offered) return [];
      if (isRemote || !offered.listChanged) tools = undefined;
      tools ??= fetchTools().catch(onFailure);
      const listed = await tools;
      if (!(listed instanceof McpError)) return listed;
      tools = undefined;
      throw new Unavailable(explain(listed));
    },

    async send({ name }, args, { signal, onSent, onProgress }) {
      // A command sent to a server that has just gone would end as unknown, when it could have waited.
      if (isRemote) await ping();
      signal.throwIfAborted();
      onSent();
      const request = { method: "tools/call", params: { name, arguments: args } };
      const answer = await client
        .request(request, ResultSchema, { ...NO_TIMEOUT, signal, onprogress: onProgress })
        .catch(onFailure);
      if (answer instanceof McpError) return { value: undefined, error: answer.message };
      // Checked here, not by `request`: a malformed answer is no sign of a broken link.
      const { data: result } = CallToolResultSchema.safeParse(answer);
      if (!result)
        throw new Error(`its reply is not a valid MCP result: ${clip(JSON.stringify(answer), 500)}`);
      const reply = interpret(result as ToolResult);
      return REVOKED.test(reply.error ?? "") ? endRefused(events, refusedByUnity(`${reply.error}`)) : reply;
    },
  };
}

function interpret({ content, structuredContent, isError }: ToolResult): Reply {
  const result = { content, ...(structuredContent && { structuredContent }), ...(isError && { isError }) };
  // Unity's relay passes on the bridge's way of failing inside a success.
  const reply = toReply(valueIn(result));
  if (reply.error !== undefined) return { ...reply, result: { ...result, isError: true } };
  return isError ? { value: undefined, error: textOf(result), result } : { ...reply, result };
}

/** Structured content if there is any, else the text as JSON or as it is, else the blocks. */
function valueIn(result: ToolResult): unknown {
  const { content, structuredContent } = result;
  if (content.some((block) => block.type !== "text")) return structuredContent ?? content;
  const text = textOf(result);
  try {
    // The SDK has rounded any 64-bit ids in the structured copy, but not in the text.
    const isOnlyCopy = !structuredContent || isDeepStrictEqual(JSON.parse(text), structuredContent);
    return isOnlyCopy ? parseExact(text) : structuredContent;
  } catch {
    return structuredContent ?? text;
  }
}
