// The benchmark copies this into a project, beside a tools.mjs that it writes.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { addTools } from "./tools.mjs";

const server = new McpServer({ name: "plain", version: "1" });
addTools(server);
await server.connect(new StdioServerTransport());
