/**
 * A bare MCP client, so that the figures hold as little of a client's own time as they can.
 * A transport is a function that sends one message, and resolves with the answer if one is due.
 */
import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";

const CLIENT_INFO = { name: "bench", version: "1" };
/** Node's servers close an idle connection after 5 s, which can be just as its subject's next turn begins. */
const IDLE_CONNECTION_MS = 3000;
export const HANDSHAKE_PROTOCOL = "2025-11-25";
export const STATELESS_PROTOCOL = "2026-07-28";

/** Opens the conversation, and gives a function from a method and its params to the result. */
export async function greet(send, protocol) {
  const _meta =
    protocol === STATELESS_PROTOCOL
      ? {
          "io.modelcontextprotocol/protocolVersion": protocol,
          "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
          "io.modelcontextprotocol/clientCapabilities": {},
        }
      : undefined;
  let lastId = 0;
  async function ask(method, params) {
    const answer = await send({ jsonrpc: "2.0", id: ++lastId, method, params: { ...params, _meta } });
    if (!answer?.result) throw new Error(`${method} gave ${JSON.stringify(answer)}`);
    return answer.result;
  }
  if (_meta) assert.ok((await ask("server/discover")).supportedVersions.includes(protocol));
  else {
    const offer = { protocolVersion: protocol, capabilities: {}, clientInfo: CLIENT_INFO };
    assert.equal((await ask("initialize", offer)).protocolVersion, protocol);
    await send({ jsonrpc: "2.0", method: "notifications/initialized" });
  }
  return ask;
}

export function stdioTransport({ child, ended }) {
  const waiting = new Map();
  createInterface({ input: child.stdout }).on("line", (line) => {
    // `node --watch` says on stdout that its server has ended.
    if (child.killed) return;
    const message = JSON.parse(line);
    if (message.method) return;
    waiting.get(message.id)?.resolve(message);
    waiting.delete(message.id);
  });
  void ended.then((error) => {
    for (const { reject } of waiting.values()) reject(error);
  });
  return (message) => {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    return message.id && new Promise((resolve, reject) => waiting.set(message.id, { resolve, reject }));
  };
}

/** Waits for the server to print its URL, and then talks to that port of the loopback address. */
export async function httpTransport({ child, ended }, protocol, token) {
  const port = await new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        const url = /http:\/\/\S+:(\d+)\/mcp/.exec(line);
        if (url) resolve(url[1]);
      });
    }
    void ended.then(reject);
  });
  const agent = new Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  const common = {
    accept: "application/json, text/event-stream",
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "mcp-protocol-version": protocol,
  };
  return async (message) => {
    const { id, method, params } = message;
    const name = params?.name ?? params?.uri;
    const routing = params?._meta && { "mcp-method": method, ...(name && { "mcp-name": name }) };
    const headers = { ...common, ...routing };
    const post = request({ host: "127.0.0.1", port, path: "/mcp", method: "POST", agent, headers });
    const [response] = await once(post.end(JSON.stringify(message)), "response");
    let body = "";
    await once(
      response.setEncoding("utf8").on("data", (chunk) => {
        body += chunk;
      }),
      "end",
    );
    if (response.statusCode >= 300) throw new Error(`${method} gave HTTP ${response.statusCode}: ${body}`);
    if (response.headers["mcp-session-id"]) common["mcp-session-id"] = response.headers["mcp-session-id"];
    if (!id) return undefined;
    const isStream = response.headers["content-type"].startsWith("text/event-stream");
    const texts = isStream ? body.match(/(?<=^data: ?)\{.*/gm) : [body];
    return texts.map((text) => JSON.parse(text)).find((answer) => answer.id === id);
  };
}
