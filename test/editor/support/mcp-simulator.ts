import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { scriptEvalTool } from "../../../src/testing/simulators/csharp.ts";
import { EditorSimulator, toJson } from "../../../src/testing/simulators/editor.ts";

/** An editor behind the SDK's own MCP server, reached through a relay program or over HTTP. */
export class McpSimulator extends EditorSimulator {
  /** If set, every HTTP request gets this status. */
  httpStatus?: number;
  #port = 0;
  #portFile;
  #transport;

  constructor(transport: "stdio" | "http", options) {
    super([{ ...scriptEvalTool(options), name: "script_eval" }, ...(options.tools ?? [])]);
    this.#transport = transport;
    this.#portFile = join(options.projectPath, "port.json");
  }

  get config() {
    if (this.#transport === "http") return { kind: "mcp", url: `http://127.0.0.1:${this.#port}/mcp` };
    const relay = fileURLToPath(new URL("relay.mjs", import.meta.url));
    return { kind: "mcp", command: process.execPath, args: [relay, this.#portFile] };
  }

  protected async listen() {
    const server =
      this.#transport === "stdio"
        ? createServer((socket) => this.#serverFor(socket).connect(new StdioServerTransport(socket, socket)))
        : createHttpServer(async (request, response) => {
            const status = this.httpStatus ?? (request.method === "POST" ? undefined : 405);
            if (status) return void response.writeHead(status).end();
            const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
            await this.#serverFor(request.socket).connect(transport);
            await transport.handleRequest(request, response);
          });
    await once(server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = server.address().port;
    this.publish(this.#portFile, { port: this.#port });
    return server;
  }

  #serverFor(socket) {
    const server = new Server({ name: "simulated-editor", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: this.tools.map(({ name, description, inputSchema = { type: "object" } }) => {
        return { name, description, inputSchema };
      }),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      await this.mainThread;
      const tool = this.tools.find(({ name }) => name === params.name);
      try {
        const value = await this.execute(tool, params.arguments, socket);
        return {
          content: [{ type: "text", text: typeof value === "string" ? value : toJson(value ?? null) }],
        };
      } catch (error) {
        return { content: [{ type: "text", text: error.message }], isError: true };
      }
    });
    return server;
  }
}
