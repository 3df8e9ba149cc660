import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { requestReconnect } from "../../src/editor/reconnect.ts";
import { attached, controlledCall, echo, gate, unityProject } from "./support/rig.ts";

test("drops the fields that Unity leaves null", async (t) => {
  const inputSchema = {
    type: "object",
    required: null,
    properties: { a: { description: null, default: null }, default: { type: "string", items: null } },
  };
  const tools = [
    { name: "bare", run() {} },
    { name: "nulls", inputSchema, run() {} },
  ];
  const { heard } = await attached(t, "bridge 2.12", { tools });
  assert.deepEqual(
    heard.tools[0].slice(1).map((tool) => tool.listing),
    [
      { name: "bare", inputSchema: { type: "object", properties: {} } },
      {
        name: "nulls",
        inputSchema: { type: "object", properties: { a: { default: null }, default: { type: "string" } } },
      },
    ],
  );
});

test("turns a capture into an image block", async (t) => {
  const picture = Buffer.alloc(3_000_000, 7).toString("base64");
  const metadata = { width: 2, height: 1, format: "JPG" };
  const tools = [
    { name: "capture", run: () => ({ success: true, data: { image_content: picture, metadata } }) },
  ];
  const { result } = await attached(t, "bridge 2.12", { tools });
  assert.deepEqual((await result("capture")).content, [
    { type: "text", text: JSON.stringify({ success: true, data: { metadata } }) },
    { type: "image", data: picture, mimeType: "image/jpeg" },
  ]);
});

test("gives structured content only if it fits the output schema", async (t) => {
  const data = { type: "object", properties: { instanceID: { type: "integer" }, name: { type: "string" } } };
  const outputSchema = { type: "object", properties: { data } };
  const tools = [
    {
      name: "fits",
      outputSchema,
      run: () => ({ success: true, data: { instanceID: 2n ** 60n, name: null } }),
    },
    { name: "breaks", outputSchema, run: () => ({ success: true, data: { name: 5 } }) },
  ];
  const { result } = await attached(t, "bridge 2.12", { tools });
  const { structuredContent } = await result("fits");
  assert.deepEqual(structuredContent, { success: true, data: { instanceID: `${2n ** 60n}` } });
  const broken = await result("breaks");
  assert.equal(broken.structuredContent, undefined);
  assert.match(broken.content[1].text, /ran and succeeded/);
});

test("holds a client's arguments to the schema, as Unity does not", async (t) => {
  const properties = { Action: { enum: ["Save"] }, fileID: { type: "integer" } };
  const inputSchema = { type: "object", properties, required: ["Action"] };
  const tools = [{ name: "manage", inputSchema, run: () => ({}) }];
  const { call, result, simulator } = await attached(t, "bridge 2.12", { tools });
  await assert.rejects(result("manage"), {
    code: "INVALID_ARGUMENTS",
    message: /- Action: Required, but missing/,
  });
  await assert.rejects(result("manage", { Action: "Save", fileID: "x" }), { message: /- fileID: / });
  await result("manage", { Action: "Save", fileID: `${2n ** 60n}` });
  await call("manage", { Action: "Unlisted" });
  assert.deepEqual(
    simulator.executions.map(({ args }) => args),
    [{ Action: "Save", fileID: 2n ** 60n }, { Action: "Unlisted" }],
  );
});

test("a pattern that only .NET can read fails neither the call nor its result", async (t) => {
  const schema = { type: "object", properties: { message: { type: "string", pattern: "\\Aa\\z" } } };
  const tools = [{ name: "odd", inputSchema: schema, outputSchema: schema, run: (args) => args }];
  const { result } = await attached(t, "bridge 2.12", { tools });
  assert.deepEqual((await result("odd", { message: "a" })).structuredContent, { message: "a" });
});

test("refuses a tool that the user has switched off, though Unity would run it", async (t) => {
  const { call, simulator, until, toolNames, ran } = await attached(t, "bridge 2.12");
  simulator.disabled = ["echo", "Unity_RunCommand"];
  await until(() => toolNames().length === 0);
  await assert.rejects(call("echo"), { code: "NOT_FOUND" });
  assert.deepEqual(ran(), []);
});

test("says which tool evaluate needs", async (t) => {
  const { evaluate, simulator, until, toolNames } = await attached(t, "bridge 2.12");
  simulator.disabled = ["Unity_RunCommand"];
  await until(() => toolNames().length === 1);
  await assert.rejects(evaluate("return 1;"), { code: "EDITOR_UNSUPPORTED", message: /Unity_RunCommand/ });
});

test("pings during a call that outlasts 2.1's patience", async (t) => {
  const idleMs = 4000;
  const tools = [
    { name: "long", run: () => new Promise((done) => setTimeout(done, idleMs + 500, { ok: 1 })) },
  ];
  const { call, simulator } = await attached(t, "bridge 2.1", { tools, idleMs, heartbeatMs: 50 });
  assert.deepEqual(await call("long"), { ok: 1 });
  assert.equal(simulator.connections, 1);
  assert.deepEqual(simulator.violations, []);
});

test("carries on after a reply that never comes", async (t) => {
  const slow = gate();
  const { call, simulator } = await attached(t, "bridge 2.12", { tools: [echo, slow.tool], heartbeatMs: 10 });
  const timed = controlledCall();
  const lost = call("slow", {}, timed);
  await slow.started;
  timed.expire();
  await assert.rejects(lost, { code: "OUTCOME_UNKNOWN" });
  assert.equal((await call("echo")).success, true);
  assert.deepEqual(simulator.violations, []);
});

test("keeps a call back from an editor whose main thread is stuck", async (t) => {
  const { call, simulator, reaches, ran } = await attached(t, "bridge 2.12");
  const release = simulator.blockMainThread();
  await reaches("busy");
  const timed = controlledCall();
  const waiting = call("echo", {}, timed);
  await timed.reported(/not responding/);
  timed.expire();
  await assert.rejects(waiting, { code: "EDITOR_NOT_RESPONDING" });
  release();
  await reaches("ready");
  await call("echo");
  assert.deepEqual(ran(), ["echo"]);
});

test("waits for 2.1's approval dialog", async (t) => {
  const project = unityProject(t);
  const simulator = await project.simulate("bridge 2.1");
  simulator.approval = "pending";
  const { call, reaches } = project.open();
  await reaches("blocked");
  const timed = controlledCall();
  const [givesUp, waits] = [call("echo", { n: 1 }, timed), call("echo", { n: 2 })];
  timed.expire();
  await assert.rejects(givesUp, { code: "EDITOR_BLOCKED" });
  simulator.approval = "allowed";
  await waits;
  assert.deepEqual(simulator.executions, [{ name: "echo", args: { n: 2 } }]);
  assert.deepEqual([simulator.connections, simulator.violations], [1, []]);
});

for (const flavour of ["bridge 2.1", "bridge 2.12"]) {
  test(`${flavour}: a refusal stands, through a reload, until the user asks`, async (t) => {
    const project = unityProject(t);
    const simulator = await project.simulate(flavour);
    simulator.approval = "denied";
    requestReconnect(project.projectPath);
    const { call, editor, reaches } = project.open();
    await assert.rejects(call("echo"), ({ fault }) => {
      return fault.code === "EDITOR_REFUSED" && /toolbay reconnect/.test(fault.hint);
    });

    simulator.approval = "allowed";
    await simulator.beginReload();
    await simulator.start();
    const pipeline = await project.simulate("pipeline");
    await editor.attach();
    await assert.rejects(call("echo"), { code: "EDITOR_REFUSED" });
    assert.deepEqual([simulator.connections, pipeline.connections], [1, 0]);

    await pipeline.quit();
    requestReconnect(project.projectPath);
    await reaches("ready");
    assert.equal((await call("echo")).success, true);
  });
}

test("tells a quit from a reload by the editor's process", async (t) => {
  const { call, simulator, reaches } = await attached(t, "bridge 2.12");
  await simulator.beginReload();
  await reaches("reloading");
  const failed = assert.rejects(call("echo"), { code: "EDITOR_OFFLINE" });
  await simulator.quit();
  await failed;
});

test("finds the process of a 2.1 editor in the project", async (t) => {
  const project = unityProject(t);
  const simulator = await project.simulate("bridge 2.1");
  mkdirSync(join(project.projectPath, "Library"));
  const instance = JSON.stringify({ process_id: simulator.pid });
  writeFileSync(join(project.projectPath, "Library", "EditorInstance.json"), instance);
  const { call, reaches, heard } = project.open();
  await reaches("ready");
  await simulator.quit();
  const timed = controlledCall();
  void timed
    .reported()
    .then(() => timed.reported())
    .then(timed.expire);
  await assert.rejects(call("echo", {}, timed), { code: "EDITOR_OFFLINE" });
  assert.deepEqual(heard.tools.at(-1), []);
});

test("refuses a request past Unity's limit, and keeps the link", async (t) => {
  const { call, simulator } = await attached(t, "bridge 2.12");
  await assert.rejects(call("echo", { text: "x".repeat(2 ** 26) }), { code: "LIMIT_EXCEEDED" });
  await call("echo");
  assert.equal(simulator.connections, 1);
});
