import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import process from "node:process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli, DENO, REPO, textOf } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";
import { callFromPage, runDev, startDev } from "./support.ts";

const CALL = JSON.stringify({ name: "count", args: {} });
const COUNTER = { "plugins/count.ts": plugin(`let n = 0;\n${tool("count", "() => ++n")}`) };

/** `fetch` does not let a caller set Host. */
async function statusOf(dev, method, path, headers) {
  const sent = request(new URL(path, dev.pageUrl), { method, headers }).end(
    method === "POST" ? CALL : undefined,
  );
  const [response] = await once(sent, "response");
  response.destroy();
  return response.statusCode;
}

test("every route needs the token, and this server's Host and Origin", async (t) => {
  const dev = await startDev(t, COUNTER);
  const { port, search, searchParams } = dev.pageUrl;
  const authorization = `Bearer ${searchParams.get("token")}`;
  for (const route of ["GET /", "GET /events", "GET /call?id=1", "POST /call", "POST /mcp"]) {
    const statuses = [
      {},
      { authorization: "Bearer wrong" },
      { authorization, origin: "http://example.test" },
      { authorization, origin: "null" },
      { authorization, origin: "http://127.0.0.1:1" },
      { authorization, host: `example.test:${port}` },
    ].map((headers) => statusOf(dev, ...route.split(" "), headers));
    assert.deepEqual(await Promise.all(statuses), [401, 401, 403, 403, 403, 403], route);
  }
  assert.equal(await statusOf(dev, "POST", `/call${search}`, {}), 401);
  assert.equal(textOf((await callFromPage(dev, "count")).result), "1", "no refused call ran");
});

test("the page has a strict policy, and holds no token", async (t) => {
  const dev = await startDev(t, COUNTER);
  const response = await fetch(dev.pageUrl);
  assert.equal(response.status, 200);
  assert.equal(response.headers.get("referrer-policy"), "no-referrer");
  assert.equal(response.headers.get("cache-control"), "no-store");
  const policy = response.headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[^ ]+'; .*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*|http/);
  assert.ok(!(await response.text()).includes(dev.pageUrl.searchParams.get("token")));
});

for (const [runtime, command, flags] of [
  ["tsx", process.execPath, ["--import", "tsx"]],
  ["Deno", DENO, ["run", "-A", "--no-lock", "--node-modules-dir=manual"]],
]) {
  test(`run from source under ${runtime}, it builds its page`, async (t) => {
    const project = makeProject(t);
    const args = [...flags, "src/cli/main.ts", "dev", "--http=0", "--project", project.root];
    const child = spawn(command, args, { cwd: REPO, env: project.env, stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(child, "close");
    project.defer(() => child.kill() && closed);
    const lines = new Recorder();
    createInterface({ input: child.stdout }).on("line", lines.add);
    const [url] = (await lines.line(/^ {2}Page /)).match(/http\S+/);
    assert.match(await (await fetch(url)).text(), /<script type="module">.*Run again on save/s);
  });
}

test("bad requests are refused with their cause", async (t) => {
  const dev = await startDev(t, COUNTER);
  for (const [path, body, status, message] of [
    ["/call", "{", 400, /not JSON/],
    ["/call", '{"name":"count","args":[]}', 400, /A call is/],
    ["/call?id=99", undefined, 404, /no longer kept/],
    ["/plugins/count.ts", undefined, 404, /Nothing is here/],
  ]) {
    const response = await dev.request(path, { method: body ? "POST" : "GET", body });
    assert.equal(response.status, status);
    assert.match((await response.json()).error.message, message);
  }
  const authorization = `Bearer ${dev.pageUrl.searchParams.get("token")}`;
  assert.equal(await statusOf(dev, "POST", "/call", { authorization, "content-length": 2 ** 30 }), 413);
});

test("an MCP client shares the host, with the project's token", async (t) => {
  const dev = await startDev(t, COUNTER);
  const [url] = (await dev.lines.line(/^ {2}MCP .* \.toolbay.token$/)).match(/http\S+/);
  const headers = { authorization: `Bearer ${dev.read(".toolbay/token")}` };
  const client = new Client({ name: "test", version: "1" });
  dev.defer(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  assert.equal(textOf(await client.callTool({ name: "count" })), "1");
  await dev.lines.line(/Called +count \{\} \(client\)/);
  assert.equal(textOf((await callFromPage(dev, "count")).result), "2");
  assert.equal((await (await dev.request("/call?id=1")).json()).caller, "client");
});

test("a fault in a plugin's own words gets no frame from a file that is not source", async (t) => {
  const run = '() => { throw new Error("\\nTOOL_FAILED: .env:1:1: look"); }';
  const dev = await startDev(t, { "plugins/spy.ts": plugin(tool("spy", run)), ".env": "SECRET=1" });
  assert.equal((await callFromPage(dev, "spy")).frame.file, "plugins/spy.ts");
});

test("the usual port gives way to a free one, but a port that was asked for does not", async (t) => {
  const project = makeProject(t, { "plugins/hi.ts": answering("hi", "1") });
  const [one, other] = [await runDev(project, []), await runDev(project, [])];
  assert.notEqual(one.pageUrl.port, other.pageUrl.port);
  assert.equal((await fetch(other.pageUrl)).status, 200);

  const holder = createServer().listen(0, "127.0.0.1");
  t.after(() => holder.close());
  await once(holder, "listening");
  const { code, stderr } = await cli(project, ["dev", "--http", `${holder.address().port}`]);
  assert.equal(code, 2);
  assert.match(stderr, /Cannot serve HTTP/);
});
