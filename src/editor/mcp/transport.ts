import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { messageOf } from "../../api/fault.ts";
import type { Obstacle } from "../adapter.ts";
import type { EditorOptions } from "../editor.ts";
import { offline } from "../obstacles.ts";

/** As much as Unity's bridge can send: a capture is larger than the SDK allows by default. */
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
const KEPT_LINES = 5;

interface Route {
  transport: Transport;
  /** Explains a failure to connect. */
  explain(error: unknown): Obstacle;
}

export function openRoute({ projectRoot, config, log }: EditorOptions): Route {
  const { command = "", args, env, url, headers } = config;
  if (url !== undefined) {
    const address = new URL(url);
    // No connection is kept: when a kept one drops, Deno's fetch silently sends the request again.
    const requestInit = { headers: { ...headers, connection: "close" } };
    return {
      transport: new StreamableHTTPClientTransport(address, { requestInit }),
      explain: (error) =>
        offline(
          // The query may hold a key.
          `No MCP server answers at ${address.origin}${address.pathname}: ${messageOf(error)}`,
          "Start the editor and its MCP server, or correct editor.url.",
        ),
    };
  }

  const server = { command, args, env, cwd: projectRoot, maxBufferSize: MAX_MESSAGE_BYTES };
  const transport = new StdioClientTransport({ ...server, stderr: "pipe" });
  let lastWords: string[] = [];
  createInterface(transport.stderr as Readable).on("line", (line) => {
    lastWords = [...lastWords, line].slice(-KEPT_LINES);
    log("debug", `${command}: ${line}`);
  });
  return {
    transport,
    explain: (error) =>
      offline(
        [`The editor's MCP server "${command}" did not start: ${messageOf(error)}`, ...lastWords].join("\n"),
        "Check editor.command and editor.args, and that the program is installed.",
      ),
  };
}
