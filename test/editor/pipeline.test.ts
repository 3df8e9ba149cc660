import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bareError, commandError } from "../../src/testing/simulators/pipeline-http.ts";
import { attached, controlledCall, echo, gate, unityProject } from "./support/rig.ts";

test("lists a command under a name that clients accept, and takes either name", async (t) => {
  const tools = [{ name: "editor.playmode start", run: () => "playing" }];
  const { call, heard } = await attached(t, "pipeline", { tools });
  const { listing, groups } = heard.tools[0][1];
  assert.equal(listing.name, "editor_playmode_start");
  assert.equal(listing.inputSchema["x-command-metadata"], undefined);
  assert.deepEqual(groups, ["editor", "editor.playmode"]);
  assert.equal(await call("editor.playmode start"), "playing");
  assert.equal(await call("editor_playmode_start"), "playing");
});

test("turns a capture into an image block", async (t) => {
  const tools = [{ name: "capture game_view", run: () => ({ encoding: "png", base64: "AAAA", bytes: 3 }) }];
  const { result } = await attached(t, "pipeline", { tools });
  assert.deepEqual((await result("capture_game_view")).content, [
    { type: "text", text: '{"encoding":"png","bytes":3}' },
    { type: "image", data: "AAAA", mimeType: "image/png" },
  ]);
});

test("says that a version before 1.0 is too old, and accepts one that is unknown", async (t) => {
  const old = unityProject(t);
  await old.simulate("pipeline", { version: "0.0.1" });
  await assert.rejects(old.open().call("echo"), { code: "EDITOR_UNSUPPORTED", message: /older than 1\.0/ });
  const { call } = await attached(t, "pipeline", { version: "unknown" });
  assert.equal((await call("echo")).success, true);
});

test("says when HTTP is switched off", async (t) => {
  const project = unityProject(t);
  (await project.simulate("pipeline")).writeDescriptor({ port: 0, endpoints: [] });
  await assert.rejects(project.open().call("echo"), {
    code: "EDITOR_UNSUPPORTED",
    message: /HTTP switched off/,
  });
});

test("does not trust an old heartbeat, or a descriptor that was copied with its project", async (t) => {
  const [original, copy] = [unityProject(t), unityProject(t)];
  const simulator = await original.simulate("pipeline");
  cpSync(original.projectPath, copy.projectPath, { recursive: true });
  await assert.rejects(copy.open().call("echo"), { code: "EDITOR_OFFLINE" });
  simulator.writeDescriptor({ lastHeartbeat: new Date(Date.now() - 61_000).toISOString() });
  await assert.rejects(original.open().call("echo"), { code: "EDITOR_OFFLINE" });
  assert.equal(simulator.connections, 0);
});

test("carries on while the descriptor is half written", async (t) => {
  const { call, projectPath } = await attached(t, "pipeline");
  writeFileSync(join(projectPath, "Library", "Pipeline", ".unity-pipeline-port"), '{"pid": 12');
  assert.equal((await call("echo")).success, true);
});

for (const [busyReason, code, words] of [
  ["blocked_by_dialog", "EDITOR_BLOCKED", /Save changes\?/],
  ["settling", "EDITOR_NOT_RESPONDING", /starting up/],
]) {
  test(`waits while the editor is ${busyReason}, but lets background commands by`, async (t) => {
    const status = { name: "editor status", mainThreadRequired: false, run: () => busyReason };
    const { call, simulator, ran } = await attached(t, "pipeline", { tools: [echo, status] });
    simulator.busyReason = busyReason;
    const timed = controlledCall();
    const [givesUp, waits] = [call("echo", {}, timed), call("echo")];
    await timed.reported(words);
    assert.equal(await call("editor status"), busyReason);
    timed.expire();
    await assert.rejects(givesUp, { code, message: words });
    simulator.busyReason = undefined;
    await waits;
    assert.deepEqual(ran(), ["editor status", "echo"]);
  });
}

test("sends again only what certainly did not run", async (t) => {
  const { call, simulator, ran } = await attached(t, "pipeline");
  simulator.scripted.push(
    commandError(429, "Too Many Queued Commands", "Wait"),
    commandError(504, "Request Timed Out", "'echo' did not start within its 5 s timeout; it did not run."),
  );
  await call("echo");
  for (const answer of [
    commandError(504, "Request Timed Out", "'echo' did not complete within its 5 s timeout."),
    commandError(504, "Request Timed Out", "The player did not start within 30 s"),
    commandError(
      504,
      "Request Timed Out",
      "Built.\n'tests' did not start within its 5 s timeout; it did not run.",
    ),
    commandError(504, "Request Timed Out", "'tests' did not start within its 5 s timeout; it did not run."),
    commandError(400, "Command Cancelled", "The command was cancelled before it ended."),
    commandError(400, "Internal Server Error", "Oops"),
    { status: 500, body: "" },
  ]) {
    simulator.scripted.push(answer);
    await assert.rejects(call("echo"), { code: "OUTCOME_UNKNOWN" });
  }
  assert.deepEqual(ran(), ["echo"]);
});

test("gives Unity the call's deadline as its time-out", async (t) => {
  const slow = gate();
  const { call } = await attached(t, "pipeline", { tools: [slow.tool] });
  const expected = { code: "OUTCOME_UNKNOWN", message: /did not complete/ };
  await assert.rejects(call("slow", {}, controlledCall(Date.now() + 500)), expected);
});

test("names a wrong parameter, and refuses a body past the limit", async (t) => {
  const { call, ran } = await attached(t, "pipeline");
  await assert.rejects(call("echo", { txet: "" }), { code: "INVALID_ARGUMENTS", message: /'txet'/ });
  await assert.rejects(call("echo", { text: "한".repeat(400_000) }), { code: "LIMIT_EXCEEDED" });
  assert.deepEqual(ran(), []);
});

test("waits for the descriptor to catch up with a new token", async (t) => {
  const { call, simulator, ran } = await attached(t, "pipeline");
  simulator.token = "a-rotated-token";
  const watched = controlledCall();
  const waiting = call("echo", {}, watched);
  await watched.reported(/token/);
  simulator.writeDescriptor();
  await waiting;
  assert.deepEqual(ran(), ["echo"]);
});

test("does not try again after a 403", async (t) => {
  const { call, simulator, ran } = await attached(t, "pipeline");
  simulator.scripted.push(bareError(403, "Forbidden", "Only loopback connections are allowed"));
  await assert.rejects(call("echo"), { code: "EDITOR_REFUSED", message: /Only loopback/ });
  await assert.rejects(call("echo"), { code: "EDITOR_REFUSED" });
  assert.deepEqual(ran(), []);
});

test("hides the token even if the editor repeats it", async (t) => {
  const token = "c2VjcmV0+c2VjcmV0/c2VjcmV0=";
  const tools = [
    { name: "tells", run: () => ({ token, escaped: JSON.stringify(token).replace("+", "\\u002B") }) },
    { name: "fails", run: () => Promise.reject(new Error(`Bad ${token}`)) },
  ];
  const { call, evaluate, simulator } = await attached(t, "pipeline", { tools, evaluate: () => token });
  simulator.token = token;
  simulator.writeDescriptor();
  assert.deepEqual(await call("tells"), { token: "[token]", escaped: '"[token]"' });
  await assert.rejects(call("fails"), { message: /Bad \[token\]$/ });
  assert.equal(await evaluate("return ReadDescriptor();"), "[token]");
});
