import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli, REPO, textOf } from "../support/toolbay.ts";
import { gone } from "../support/wait.ts";
import { INITIALIZE, rawStdio, request, STATELESS, stateless } from "./support.ts";

const FILES = {
  "plugins/work.ts": plugin(`
let runs = 0;
${tool("size", '({ text = "" }) => { console.log("stray"); return text.length; }', 'inputSchema: { type: "object" }')}
${tool("pid", "() => process.pid")}
${tool("hang", "(_, ctx) => { ctx.log.info('hanging'); return new Promise(() => {}); }")}
${tool("ask", 'async (_, ctx) => [++runs, await ctx.elicit("Name?", v.object({ name: v.string() }))]')}
${tool("brief", '(_, ctx) => ctx.elicit("Name?", v.object({})).finally(() => console.log("gave up"))', "timeoutMs: 1500")}`),
};

const call = (id, name, args) => request(id, "tools/call", { name, arguments: args });

async function begin(t) {
  const server = rawStdio(makeProject(t, FILES));
  return { ...server, greeting: (await server.ask(INITIALIZE)).result };
}

test("the instructions fit the tightest client and point into the package", async (t) => {
  const { instructions } = (await begin(t)).greeting;
  assert.ok(Buffer.byteLength(instructions) < 2048);
  assert.ok(instructions.endsWith(`${REPO}docs/agents.md`));

  const project = makeProject(t, { "plugins/add.ts": /^import[\s\S]*^\}\);/m.exec(instructions)[0] });
  assert.equal((await cli(project, ["call", "add", '{"a":1,"b":2}'])).stdout, "3\n");
});

test("a malformed request gets an error, and the next one an answer", async (t) => {
  const { send, ask, messages, log } = await begin(t);
  send('{"jsonrpc":\n\n\r\n[]\n42\n');
  const faulty = [
    [{ id: 1, method: "ping" }, -32600],
    [{ jsonrpc: "2.0", id: 2 }, -32600],
    [request(3, "tools/call", "size"), -32600],
    [request(4, "tools/call", { name: 5 }), -32602],
    [request(5, "tools/call"), -32602],
    [request(6, "logging/setLevel", { level: "loud" }), -32602],
    [request(7, "constructor"), -32601],
  ];
  for (const [message, code] of faulty) assert.equal((await ask(message)).error.code, code);
  const unnamed = messages.items.filter(({ id }) => id === null).map(({ error }) => error.code);
  assert.deepEqual(unnamed, [-32700, -32600, -32600]);
  assert.equal(textOf((await ask(call(8, "size", null))).result), "0");
  await log.line(/stray/);
});

test("large arguments arrive whole, and a request past the limit is refused by its id", async (t) => {
  const { send, ask, answer } = await begin(t);
  assert.equal(textOf((await ask(call(1, "size", { text: "한".repeat(4e6) }))).result), "4000000");
  const params = { name: "size", arguments: { id: 9, text: "x".repeat(17 << 20), last: { id: 9 } } };
  send(request("early", "tools/call", params));
  send({ method: "tools/call", params, jsonrpc: "2.0", id: 2 });
  for (const id of ["early", 2]) assert.match((await answer(id)).error.message, /over 16 MiB/);
  send(`\uFEFF${JSON.stringify(call(3, "size", { text: "ab" }))}\r\n`);
  assert.equal(textOf((await answer(3)).result), "2");
});

test("a request just before the end of input is answered, and so is one that never finishes", async (t) => {
  const { child, send, ask, answer, closed, log } = await begin(t);
  const pid = Number(textOf((await ask(call(1, "pid"))).result));
  send(call(2, "hang"));
  await log.line(/hanging/);
  child.stdin.end(JSON.stringify(request(3, "ping")));
  assert.deepEqual((await answer(3)).result, {});
  assert.equal((await answer(2)).result.isError, true);
  assert.deepEqual(await closed, [0, null]);
  await gone(pid);
});

for (const ending of ["SIGINT", "SIGTERM", "a broken stdout"]) {
  test(`${ending} runs the cleanups and ends the host`, async (t) => {
    const project = makeProject(t, {
      "plugins/tidy.ts": plugin(`import { writeFileSync } from "node:fs";
export default definePlugin({ setup: () => () => writeFileSync("tidied", "") });
${tool("pid", "() => process.pid")}`),
    });
    const { child, ask, send, closed } = rawStdio(project);
    const pid = Number(textOf((await ask(call(1, "pid"))).result));
    if (ending.startsWith("SIG")) child.kill(ending);
    else child.stdout.destroy().on("close", () => send(request(2, "ping")));
    assert.deepEqual(await closed, [0, null]);
    assert.ok(existsSync(project.path("tidied")));
    await gone(pid);
  });
}

test("a client may probe the stateless protocol and then shake hands", async (t) => {
  const { ask } = rawStdio(makeProject(t, FILES));
  assert.deepEqual((await ask(stateless(1, "server/discover"))).result.supportedVersions, [STATELESS]);
  assert.equal((await ask(INITIALIZE)).result.protocolVersion, "2025-11-25");
  assert.equal(textOf((await ask(call(2, "size"))).result), "0");
});

test("a paused call resumes once, and only as itself", async (t) => {
  const { ask, log } = rawStdio(makeProject(t, FILES));
  let id = 0;
  const round = (name, more) => ask(stateless(++id, "tools/call", { name, ...more }, { elicitation: {} }));
  const reply = ({ requestState, inputRequests }) => ({
    requestState,
    inputResponses: { [Object.keys(inputRequests)[0]]: { action: "accept", content: { name: "Ada" } } },
  });

  const first = (await round("ask")).result;
  const again = (await round("ask", { requestState: first.requestState })).result;
  assert.deepEqual(again.inputRequests, first.inputRequests);
  for (const [name, more] of [
    ["ask", reply(first)],
    ["size", reply(again)],
    ["ask", { ...reply(again), requestState: undefined }],
  ]) {
    assert.equal((await round(name, more)).error.code, -32602);
  }
  assert.deepEqual(JSON.parse(textOf((await round("ask", reply(again))).result)), [
    1,
    { action: "accept", content: { name: "Ada" } },
  ]);
  assert.equal((await round("ask", reply(again))).error.code, -32602);

  const late = (await round("brief")).result;
  await log.line(/gave up/);
  assert.match(textOf((await round("brief", reply(late))).result), /^TIMED_OUT/);
});

test('"--project ." means the folder that Claude Code names', async (t) => {
  const project = makeProject(t, { "plugins/a.ts": answering("here", "yes") });
  const env = { ...project.env, CLAUDE_PROJECT_DIR: project.root };
  const { ask } = rawStdio(project, { cwd: project.home, env }, ["--project", "."]);
  assert.equal(textOf((await ask(call(1, "here"))).result), "yes");
});

test("an argument may have any name, in toolbay_call and in a prompt", async (t) => {
  const schema = 'inputSchema: { type: "object", properties: { prototype: { type: "string" } } }';
  const source = plugin(`${tool("echo", "(args) => args", schema)}
export const say = definePrompt({ name: "say", description: "D", ${schema}, render: (args) => \`\${args.prototype}\` });`);
  const { ask } = rawStdio(makeProject(t, { "plugins/a.ts": source }));
  const args = { prototype: "Cube", constructor: "Ada" };
  const echoed = await ask(call(1, "toolbay_call", { name: "echo", arguments: args }));
  assert.deepEqual(JSON.parse(textOf(echoed.result)), args);
  const prompt = await ask(request(2, "prompts/get", { name: "say", arguments: args }));
  assert.equal(prompt.result.messages[0].content.text, "Cube");
});
