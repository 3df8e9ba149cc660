import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { attached, controlledCall, unityProject } from "./support/rig.ts";

const everything = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-everything/dist/index.js",
);

test("drives the reference server", async (t) => {
  const config = { kind: "mcp", command: process.execPath, args: [everything, "stdio"] };
  const { call, result, evaluate, reaches, toolNames } = unityProject(t).open(config);
  await reaches("ready");
  assert.ok(toolNames().includes("get-sum"));
  assert.equal(await call("echo", { message: "안녕" }), "Echo: 안녕");
  await assert.rejects(call("get-sum", { a: "one" }), { code: "EDITOR_CALL_FAILED" });
  await assert.rejects(evaluate("return 1;"), { code: "EDITOR_UNSUPPORTED" });

  const { content } = await result("get-tiny-image");
  assert.equal(content.find((block) => block.type === "image").mimeType, "image/png");
  const { structuredContent } = await result("get-structured-content", { location: "Chicago" });
  assert.deepEqual(await call("get-structured-content", { location: "Chicago" }), structuredContent);

  const watched = controlledCall();
  const running = call("trigger-long-running-operation", { duration: 60, steps: 600 }, watched);
  assert.equal((await watched.reported()).total, 600);
  watched.cancel();
  await assert.rejects(running, { code: "OUTCOME_UNKNOWN" });
  assert.match(await call("get-sum", { a: 1, b: 2 }), /3/);
});

test("says why a command did not start", async (t) => {
  const project = unityProject(t);
  const missing = project.open({ kind: "mcp", command: "no-such-editor-server" });
  await assert.rejects(missing.call("echo"), {
    code: "EDITOR_OFFLINE",
    message: /no-such-editor-server.*ENOENT/,
  });
  const args = ["-e", "console.error('No licence'); process.exitCode = 1"];
  const failing = project.open({ kind: "mcp", command: process.execPath, args });
  await assert.rejects(failing.call("echo"), { code: "EDITOR_OFFLINE", message: /No licence/ });
});

test("a null cursor or a malformed result does not cost the link", async (t) => {
  const careless = `
    let calls = 0;
    require("node:readline").createInterface(process.stdin).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo }),
        "tools/list": () => ({ tools: [{ name: "count" }], nextCursor: null }),
        "tools/call": () => ({ content: ++calls === 1 ? "Done" : [{ type: "text", text: String(calls) }] }),
      }[method]?.();
      if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });`;
  const { call } = unityProject(t).open({ kind: "mcp", command: process.execPath, args: ["-e", careless] });
  await assert.rejects(call("count"), { code: "OUTCOME_UNKNOWN", message: /not a valid MCP result.*Done/ });
  assert.equal(await call("count"), 2);
});

test("a refusal that Unity's relay passes on stands", async (t) => {
  const tools = [
    { name: "revoked", run: () => Promise.reject(new Error("Connection revoked. Go to Unity")) },
  ];
  const { call, ran } = await attached(t, "mcp by command", { tools });
  await assert.rejects(call("revoked"), { code: "EDITOR_REFUSED" });
  await assert.rejects(call("revoked"), { code: "EDITOR_REFUSED" });
  assert.deepEqual(ran(), ["revoked"]);
});

test("a server that turns the credentials down is not asked again", async (t) => {
  const { call, simulator, ran } = await attached(t, "mcp by url");
  simulator.httpStatus = 401;
  await assert.rejects(call("echo"), { code: "EDITOR_REFUSED", message: /HTTP 401/ });
  simulator.httpStatus = undefined;
  await assert.rejects(call("echo"), { code: "EDITOR_REFUSED" });
  assert.deepEqual(ran(), []);
});
