/** The other tests lean on the simulators being as awkward as Unity, so that is checked with a careless client. */
import assert from "node:assert/strict";
import { on } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { echo, gate, unityProject } from "./support/rig.ts";

async function rawClient(t, flavour, options) {
  const simulator = await unityProject(t).simulate(flavour, options);
  const socket = connect(simulator.socketPath).on("error", () => {});
  const lines = on(createInterface(socket), "line", { close: ["close"] });
  const next = async () => JSON.parse((await lines.next()).value?.[0] ?? "null");
  return { simulator, socket, next };
}

const line = (message) => `${JSON.stringify(message)}\n`;

test("the bridge discards an early line, and sends heartbeats while idle", async (t) => {
  const { simulator, socket, next } = await rawClient(t, "bridge 2.12", { greetingMs: 300, heartbeatMs: 10 });
  socket.write(line({ type: "ping" }));
  assert.equal((await next()).type, "handshake");
  assert.equal((await next()).type, "command_in_progress");
  assert.match(simulator.violations[0], /before the handshake/);
});

test("the bridge garbles a request that starts in the read of another", async (t) => {
  const { socket, next } = await rawClient(t, "bridge 2.12", { heartbeatMs: 60_000 });
  await next();
  socket.write(line({ type: "ping" }) + line({ type: "echo", params: { text: "x".repeat(9000) } }));
  assert.equal((await next()).result.message, "pong");
  assert.deepEqual(await next(), { status: "error", error: "Invalid JSON format" });
});

test("the bridge answers a repeated id from memory", async (t) => {
  const { socket, next } = await rawClient(t, "bridge 2.12", { heartbeatMs: 60_000 });
  await next();
  for (const n of [1, 2]) {
    socket.write(line({ type: "echo", params: { n }, requestId: "1" }));
    assert.deepEqual((await next()).result.data, { n: 1 });
  }
});

test("bridge 2.1 drops an idle client", async (t) => {
  const { next } = await rawClient(t, "bridge 2.1", { idleMs: 20 });
  assert.deepEqual(await next(), { type: "handshake", protocol: "unity-mcp", version: "2.0" });
  assert.equal(await next(), null);
});

test("Pipeline wants its token, and no Origin", async (t) => {
  const { port, token } = await unityProject(t).simulate("pipeline");
  const statusWith = async (headers) =>
    (await fetch(`http://127.0.0.1:${port}/api/status`, { headers })).status;
  const authorization = `bearer ${token}`;
  assert.equal(await statusWith({}), 401);
  assert.equal(await statusWith({ authorization, origin: "http://127.0.0.1" }), 403);
  assert.equal(await statusWith({ authorization }), 200);
});

test("Pipeline says of a command that expired in its queue that it did not run", async (t) => {
  const slow = gate();
  const { port, token } = await unityProject(t).simulate("pipeline", { tools: [echo, slow.tool] });
  const headers = { authorization: `Bearer ${token}` };
  const exec = async (request) => {
    const body = JSON.stringify(request);
    return (await fetch(`http://127.0.0.1:${port}/api/exec`, { method: "POST", headers, body })).json();
  };
  const running = exec({ command: "slow" });
  await slow.started;
  const { errorDetails } = await exec({ command: "echo", timeout: 1 });
  slow.release();
  await running;
  assert.match(errorDetails, /^'echo' did not start within its 0\.001 s timeout .*; it did not run\.$/);
});
