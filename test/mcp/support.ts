import { once } from "node:events";
import { createInterface } from "node:readline";
import {
  Client as NextClient,
  StreamableHTTPClientTransport as NextHttp,
} from "@modelcontextprotocol/client";
import { StdioClientTransport as NextStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { commandLine, spawnCli } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";

const INFO = { name: "test", version: "1" };
export const STATELESS = "2026-07-28";

export const INITIALIZE = {
  jsonrpc: "2.0",
  id: "init",
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: INFO },
};

export function request(id, method, params) {
  return { jsonrpc: "2.0", id, method, params };
}

/** A request of the stateless protocol. */
export function stateless(id, method, params = {}, capabilities = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientInfo": INFO,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  return request(id, method, { ...params, _meta });
}

function linesOf(stream, parse = (line) => line) {
  const lines = new Recorder();
  createInterface({ input: stream }).on("line", (line) => lines.add(parse(line)));
  return lines;
}

/** `toolbay serve`, driven by raw lines. A line of stdout that is not JSON fails the test. */
export function rawStdio(project, options = {}, words = []) {
  const child = spawnCli(project, ["serve", ...words], options);
  child.stdin.on("error", () => {});
  const messages = linesOf(child.stdout, JSON.parse);
  const send = (message) =>
    child.stdin.write(typeof message === "string" ? message : `${JSON.stringify(message)}\n`);
  const answer = (id) => messages.until((all) => all.find((message) => message.id === id));
  const ask = (message) => {
    send(message);
    return answer(message.id);
  };
  return { child, closed: once(child, "close"), log: linesOf(child.stderr), messages, send, answer, ask };
}

/** `toolbay serve --http 0`, once it listens. */
export async function startHttp(project, words = [], env = {}) {
  const child = spawnCli(project, ["serve", "--http", "0", ...words], {
    env: { ...project.env, TOOLBAY_TOKEN: "", ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const log = linesOf(child.stderr);
  return { child, log, url: /http:\S+/.exec(await log.line(/^Serving MCP/))[0] };
}

/** Either SDK's client on either transport, behind one face. `onForm` answers `ctx.elicit`. */
export async function connectAs({ sdk, transport, mode = { pin: STATELESS } }, project, onForm) {
  const isNext = sdk === "v2";
  const capabilities = onForm ? { elicitation: {} } : {};
  const client = isNext
    ? new NextClient(INFO, { capabilities, versionNegotiation: { mode } })
    : new Client(INFO, { capabilities });
  if (onForm)
    client.setRequestHandler(isNext ? "elicitation/create" : ElicitRequestSchema, ({ params }) =>
      onForm(params),
    );
  const notices = new Recorder();
  client.fallbackNotificationHandler = async (notice) => notices.add(notice);

  let channel;
  if (transport === "stdio") {
    const launch = { ...commandLine("serve", "--project", project.root), env: project.env, stderr: "ignore" };
    channel = new (isNext ? NextStdio : StdioClientTransport)(launch);
  } else {
    const { url } = await startHttp(project, [], { TOOLBAY_TOKEN: "secret" });
    const requestInit = { headers: { authorization: "Bearer secret" } };
    channel = new (isNext ? NextHttp : StreamableHTTPClientTransport)(new URL(url), { requestInit });
  }
  project.defer(() => client.close());
  await client.connect(channel);

  const isStateless = isNext && mode !== "legacy";
  const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
  return {
    client,
    isStateless,
    /** The parameters of each notification of one method so far. */
    heard: (method) =>
      notices.items
        .filter((notice) => notice.method === `notifications/${method}`)
        .map(({ params }) => params),
    notices,
    /** Asks to hear of list changes, and of changes to one resource. */
    listen: (uri = "test://none") =>
      isStateless
        ? client.listen({ ...lists, resourceSubscriptions: [uri] })
        : client.subscribeResource({ uri }),
    call: (name, args, options, _meta) =>
      client.callTool({ name, arguments: args, _meta }, ...(isNext ? [options] : [undefined, options])),
  };
}
