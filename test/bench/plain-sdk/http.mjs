// The SDK with the least to do over HTTP: one server for a whole session, JSON answers, a body parsed for it,
// no framework and no token. The benchmark copies this into a project, beside a tools.mjs that it writes.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { addTools } from "./tools.mjs";

const sessions = new Map();

async function beginSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    enableJsonResponse: true,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  const server = new McpServer({ name: "plain", version: "1" });
  addTools(server);
  await server.connect(transport);
  return transport;
}

const listener = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await beginSession());
    await transport.handleRequest(request, response, JSON.parse(Buffer.concat(chunks)));
  });
});
listener.listen(0, "127.0.0.1", () => console.error(`http://127.0.0.1:${listener.address().port}/mcp`));
