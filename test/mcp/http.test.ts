import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createHost } from "../../dist/host.js";
import { serveHttp } from "../../src/mcp/http/index.ts";
import { makeProject, plugin, tool } from "../support/project.ts";
import { cli, textOf } from "../support/toolbay.ts";
import { INITIALIZE, request, STATELESS, startHttp, stateless } from "./support.ts";

const JSON_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** `fetch` cannot set Host, and reads on by itself. */
async function open(url, { method = "POST", headers, body } = {}) {
  const outgoing = httpRequest(url, { method, headers: { ...JSON_HEADERS, ...headers } });
  outgoing.end(typeof body === "object" ? JSON.stringify(body) : body);
  return (await once(outgoing, "response"))[0];
}

async function send(url, options) {
  const response = await open(url, options);
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function beginSession(url) {
  const headers = { "mcp-session-id": (await send(url, { body: INITIALIZE })).headers["mcp-session-id"] };
  return { headers, post: (body) => send(url, { headers, body }) };
}

async function serveHere(t, options) {
  const project = makeProject(t);
  const host = await createHost({
    projectRoot: project.root,
    watch: false,
    config: { editor: { kind: "none" } },
  });
  const server = await serveHttp(host, { port: 0, auth: false, ...options });
  project.defer(() => Promise.all([server.close(), host.close()]));
  return { host, ...server };
}

test("only this machine's own pages and programs get in, with the token", async (t) => {
  const project = makeProject(t);
  const { url, log } = await startHttp(project);
  const { port, hostname } = new URL(url);
  assert.equal(hostname, "127.0.0.1");
  const token = project.read(".toolbay/token");
  assert.equal(statSync(project.path(".toolbay/token")).mode & 0o777, 0o600);
  await log.line(/token is in .*\.toolbay/);
  assert.ok(!log.items.join().includes(token));

  const authorization = `Bearer ${token}`;
  const cases = [
    [{}, 401],
    [{ authorization: "Bearer wrong" }, 401],
    [{ authorization: token }, 401],
    [{ authorization, host: `evil.example:${port}` }, 403],
    [{ authorization, host: `127.0.0.1.evil.example:${port}` }, 403],
    [{ authorization, origin: `http://evil.example:${port}` }, 403],
    [{ authorization, origin: "http://localhost:1" }, 403],
    [{ authorization, origin: "null" }, 403],
    [{ authorization, "content-type": "text/plain" }, 415],
    [{ authorization, origin: `http://localhost:${port}` }, 200],
    [{ authorization: `bearer ${token}`, host: `localhost:${port}` }, 200],
  ];
  for (const [headers, status] of cases) {
    assert.equal((await send(url, { headers, body: INITIALIZE })).status, status, JSON.stringify(headers));
  }
  assert.equal((await send(url, { body: stateless(1, "tools/list") })).status, 401);
});

test("hosts that start together agree on one token, and TOOLBAY_TOKEN overrules it", async (t) => {
  const project = makeProject(t);
  const servers = await Promise.all([
    startHttp(project),
    startHttp(project),
    startHttp(project, [], { TOOLBAY_TOKEN: "mine" }),
  ]);
  const statuses = (token) =>
    Promise.all(
      servers.map(
        async ({ url }) =>
          (await send(url, { headers: { authorization: `Bearer ${token}` }, body: INITIALIZE })).status,
      ),
    );
  assert.deepEqual(await statuses(project.read(".toolbay/token")), [200, 200, 401]);
  assert.deepEqual(await statuses("mine"), [401, 401, 200]);
});

test("an unsafe or impossible address is refused", async (t) => {
  const project = makeProject(t, { ".toolbay/token": "" });
  const { url } = await startHttp(project, ["--no-auth"]);
  const cases = [
    [["--http", "0", "--no-auth", "--bind", "0.0.0.0"], /loopback only/],
    [["--http", new URL(url).port, "--no-auth"], /EADDRINUSE/],
    [["--http", "70000"], /port/],
    [["--http", "0"], /Cannot keep a token/],
    [["--no-auth"], /--http/],
  ];
  for (const [words, message] of cases) {
    const { code, stderr } = await cli(project, ["serve", ...words], {
      env: { ...project.env, TOOLBAY_TOKEN: "" },
    });
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

test("sessions share one host, and a bad request disturbs none of them", async (t) => {
  const project = makeProject(t, { "plugins/a.ts": plugin(`let n = 0; ${tool("count", "() => ++n")}`) });
  const { url, child } = await startHttp(project, ["--no-auth"]);
  const [one, two] = [await beginSession(url), await beginSession(url)];
  const count = request(1, "tools/call", { name: "count" });
  const counted = async ({ post }) => textOf(JSON.parse((await post(count)).body).result);
  assert.deepEqual([await counted(one), await counted(two)], ["1", "2"]);

  const huge = " ".repeat(17 << 20);
  const cases = [
    [{ headers: one.headers, body: "{" }, 400],
    [{ headers: one.headers, body: { id: 1 } }, 400],
    [{ headers: one.headers, body: [count, count] }, 400],
    [{ headers: one.headers, body: huge }, 413],
    [{ headers: { ...one.headers, "transfer-encoding": "chunked" }, body: huge }, 413],
    [{ headers: { ...one.headers, "mcp-protocol-version": "1999-01-01" }, body: count }, 400],
    [{ headers: one.headers, body: { jsonrpc: "2.0", method: "notifications/initialized" } }, 202],
    [{ body: count }, 400],
    [{ method: "GET" }, 405],
    [{ method: "DELETE", headers: two.headers }, 200],
    [{ headers: two.headers, body: count }, 404],
  ];
  for (const [index, [options, status]] of cases.entries())
    assert.equal((await send(url, options)).status, status, `case ${index}`);
  assert.equal(await counted(one), "3");
  const batch = await one.post([count, request(2, "ping")]);
  assert.equal(batch.body.match(/^data: .*"result"/gm).length, 2);

  const stream = await open(url, { method: "GET", headers: one.headers });
  child.kill();
  assert.deepEqual((await Promise.all([once(child, "close"), text(stream)]))[0], [0, null]);
});

test("a change made before a session's stream opens is heard once it does", async (t) => {
  const { url, host } = await serveHere(t);
  const { headers } = await beginSession(url);
  host.events.emit("listChanged", "tool");
  let heard = "";
  for await (const chunk of await open(url, { method: "GET", headers })) {
    heard += chunk;
    if (heard.includes("data:")) break;
  }
  assert.match(heard, /notifications\/tools\/list_changed/);
});

test("an idle session expires, and one that listens does not", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval", "Date"] });
  const { url } = await serveHere(t);
  const [idle, listening] = [await beginSession(url), await beginSession(url)];
  (await open(url, { method: "GET", headers: listening.headers })).resume();
  t.mock.timers.tick(31 * 60_000);
  assert.equal((await idle.post(request(1, "ping"))).status, 404);
  assert.equal((await listening.post(request(1, "ping"))).status, 200);
});

test("a client that stops reading is cut off, on either protocol", async (t) => {
  const { url, host } = await serveHere(t);
  const uri = `test://${"x".repeat(1 << 20)}`;
  const session = await beginSession(url);
  await session.post(request(1, "resources/subscribe", { uri }));
  const streams = [
    await open(url, { method: "GET", headers: session.headers }),
    await open(url, {
      headers: { "mcp-protocol-version": STATELESS, "mcp-method": "subscriptions/listen" },
      body: stateless(1, "subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } }),
    }),
  ];
  const failures = streams.map((stream) => once(stream, "error"));
  for (let megabytes = 0; megabytes < 80; megabytes++) {
    host.events.emit("resourceChanged", uri);
    await nextTurn();
  }
  for (const stream of streams) stream.resume();
  for (const [error] of await Promise.all(failures)) assert.equal(error.code, "ECONNRESET");
  assert.equal((await session.post(request(2, "ping"))).status, 200);
});

test("other routes stand behind the same checks, and a browser gets in by the page's URL", async (t) => {
  const routes = (_request, response, { pathname }) => response.end(`at ${pathname}`);
  const { url, pageUrl } = await serveHere(t, { auth: true, routes });
  const page = new URL(pageUrl);
  const key = page.searchParams.get("token");
  assert.equal((await send(page, { method: "GET" })).body, "at /");
  assert.equal((await send(page.origin, { headers: { authorization: `Bearer ${key}` } })).body, "at /");
  assert.equal((await send(page.origin, { method: "GET" })).status, 401);
  assert.equal((await send(page)).status, 401);
  assert.equal((await send(`${url}?token=${key}`, { body: INITIALIZE })).status, 401);
  assert.equal((await send(page, { method: "GET", headers: { host: "evil.example" } })).status, 403);
});
