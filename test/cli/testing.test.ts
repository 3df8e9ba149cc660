import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";
import { servedProject } from "../editor/support/served.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli, DENO } from "../support/toolbay.ts";
import { gone } from "../support/wait.ts";
import { startUnity } from "./support.ts";

const relay = "input: v.object({ name: v.string(), args: v.optional(v.looseObject({})) })";
const FILES = {
  "config/toolbay.json": {},
  "plugins/p.ts": plugin(
    [
      tool("ask", "({ name, args }, ctx) => ctx.editor.call(name, args)", relay),
      tool("shrug", '({ name }, ctx) => ctx.editor.call(name).catch(() => "fine")', relay),
      tool(
        "twice",
        "({ n }, ctx) => ctx.editor.evaluate(csharp`var two = 2;\nreturn two * ${n};`)",
        "input: v.object({ n: v.number() })",
      ),
      tool(
        "look",
        "async (_, ctx) => [(await ctx.editor.status()).state, ...(await ctx.editor.listTools()).map((each) => each.name)]",
      ),
    ].join("\n"),
  ),
};

async function load(project, options, file = "plugins/p.ts") {
  const loaded = await loadPlugin(project.path(file), options);
  project.defer(loaded.close);
  return loaded;
}

test("a script answers by either name, and fails as an editor does", async (t) => {
  const tools = {
    "scene open": ({ path }) => ({ opened: path }),
    refuses: () => ({ success: false, error: "No scene" }),
    throws: { description: "Throws", run: () => Promise.reject(new Error("Boom")) },
  };
  const p = await load(makeProject(t, FILES), { editor: { tools, evaluate: (code) => code } });
  assert.deepEqual(await p.json("ask", { name: "scene_open", args: { path: "a" } }), { opened: "a" });
  assert.deepEqual(p.editorRequests, [{ tool: "scene open", args: { path: "a" } }]);
  assert.equal(await p.text("twice", { n: 4 }), "var two = 2;\nreturn two * 4;");
  assert.match(await p.error("ask", { name: "refuses" }), /EDITOR_CALL_FAILED.*No scene/);
  assert.match(await p.error("ask", { name: "throws" }), /EDITOR_CALL_FAILED.*Boom/);
  assert.deepEqual(await p.json("look"), ["ready", "scene_open", "refuses", "throws"]);
  assert.deepEqual(
    (await p.listTools()).map(({ name }) => name),
    ["ask", "look", "shrug", "twice"],
  );
  await assert.rejects(p.text("ask", { name: "throws" }), /ask failed: .*Boom/);
  await assert.rejects(p.error("look"), /look was to fail/);
});

test("an unscripted call or a failed assertion fails the test, even if the plugin catches it", async (t) => {
  const p = await load(makeProject(t, FILES), { editor: { tools: { picky: () => assert.fail("Not so") } } });
  await assert.rejects(
    p.call("shrug", { name: "pickey" }),
    /no answer to call "pickey".*Did you mean "picky"/s,
  );
  await assert.rejects(p.call("shrug", { name: "picky" }), /Not so/);
  await assert.rejects(p.call("twice", { n: 1 }), /no answer to evaluate/);
});

test("a script stands under the plugin's grant and the config, as an editor does", async (t) => {
  const project = makeProject(t, FILES);
  project.configure({ denoPath: DENO, plugins: { p: { permissions: { editor: ["read", "off"] } } } });
  const tools = { read: () => "read", wipe: () => "wiped", off: () => "on" };
  const config = { disabledTools: ["off"], editor: { projectPath: "~/Game" } };
  const p = await load(project, { editor: { tools }, config });
  assert.equal(await p.text("ask", { name: "read" }), "read");
  assert.match(await p.error("ask", { name: "wipe" }), /PERMISSION_DENIED/);
  assert.match(await p.error("ask", { name: "off" }), /off is disabled/);
  assert.deepEqual(p.editorRequests, [{ tool: "read", args: {} }]);
  assert.equal(p.host.status().editor.projectPath, join(homedir(), "Game"));
});

test("finds the project by a local config too", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.local.json": {},
    "plugins/p.ts": plugin(tool("where", "(_, ctx) => ctx.projectRoot")),
  });
  assert.equal(await (await load(project)).text("where"), project.root);
});

test("a script that never answers meets the deadline", async (t) => {
  const editor = { tools: { hangs: () => new Promise(() => {}) } };
  const p = await load(makeProject(t, FILES), { editor, config: { plugins: { p: { timeoutMs: 500 } } } });
  assert.match(await p.error("ask", { name: "hangs" }), /TIMED_OUT/);
});

test("an open editor is reached only when the test asks for it", async (t) => {
  const project = makeProject(t, FILES);
  const unity = await startUnity(project, { tools: [{ name: "ping", run: () => "pong" }] });
  assert.match(await (await load(project)).error("ask", { name: "ping" }), /EDITOR_OFFLINE.*no editor/);
  assert.equal(unity.connections, 0);
  const real = await load(project, { editor: "real", config: { editor: { kind: "unity-pipeline" } } });
  assert.equal(await real.text("ask", { name: "ping" }), "pong");
});

test("loads only what is named, with the project's options, and leaves no process", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.json": {
      disabledTools: ["*"],
      plugins: { p: { enabled: false, options: { a: 1, b: 1 } } },
    },
    "plugins/p/index.ts": plugin(
      tool("p", 'async (_, ctx) => [process.pid, ctx.options, textOf(await ctx.callTool("q"))]'),
    ),
    "plugins/q.ts": answering("q", "Q"),
    "plugins/broken.ts": "\nconst = 1",
  });
  const p = await load(
    project,
    { options: { b: 2 }, alongside: [project.path("plugins/q.ts")] },
    "plugins/p/index.ts",
  );
  const [pid, ...rest] = await p.json("p");
  assert.deepEqual(rest, [{ a: 1, b: 2 }, "Q"]);
  await p.close();
  await gone(pid);
  await assert.rejects(load(project, {}, "plugins/broken.ts"), /BUILD_FAILED: plugins\/broken\.ts:2:7/);
  await assert.rejects(load(project, {}, "plugins/absent.ts"), /no plugin file/);
});

test("replays what call --record heard, with the editor gone", async (t) => {
  const project = makeProject(t, FILES);
  let frame = 0;
  const unity = await startUnity(project, {
    evaluate: () => 8,
    tools: [
      { name: "next frame", run: () => ({ frame: ++frame, id: 2n ** 60n }) },
      { name: "find", inputSchema: { type: "object", properties: { a: {}, b: {} } }, run: ({ a }) => a },
      { name: "fails", run: () => ({ success: false, error: "No scene" }) },
    ],
  });
  const record = (name, args) =>
    cli(project, ["call", name, JSON.stringify(args), "--record", "새 폴더/r.json"]);
  assert.match(
    (await record("ask", { name: "next_frame" })).stderr,
    /Recorded 1 editor reply in .*r\.json\n$/,
  );
  const file = project.read("새 폴더/r.json").replace("{", '{ "note": "Mine",');
  project.write("새 폴더/r.json", `\uFEFF${file.replaceAll("\n", "\r\n")}`);
  assert.match((await record("next_frame", {})).stderr, /already had a reply/);
  await record("ask", { name: "find", args: { a: "x", b: 2 } });
  await record("twice", { n: 4 });
  assert.equal((await record("ask", { name: "fails" })).code, 1);
  await unity.quit();
  assert.equal(JSON.parse(project.read("새 폴더/r.json")).note, "Mine");

  const p = await load(project, { recording: project.path("새 폴더/r.json") });
  for (const expected of [1, 2, 2]) {
    assert.deepEqual(await p.json("ask", { name: "next frame" }), { frame: expected, id: `${2n ** 60n}` });
  }
  assert.equal(await p.text("ask", { name: "find", args: { b: 2, a: "x" } }), "x");
  assert.equal(await p.json("twice", { n: 4 }), 8);
  assert.match(await p.error("ask", { name: "fails" }), /EDITOR_CALL_FAILED.*No scene/);
  assert.ok((await p.json("look")).includes("next_frame"));

  const nearest = (lines) => (error) =>
    error.message.includes(lines.join("\n")) || assert.fail(error.message);
  await assert.rejects(
    p.call("ask", { name: "find", args: { a: "y", b: 2 } }),
    nearest([
      'nearest is call "find" (- recorded, + asked):',
      '- args.a = "x"',
      '+ args.a = "y"',
      "Record it with",
    ]),
  );
  await assert.rejects(p.call("twice", { n: 5 }), nearest(["- return two * 4;", "+ return two * 5;"]));
  await assert.rejects(p.call("shrug", { name: "fail" }), nearest(['- call "fails"', '+ call "fail"']));
});

test("--record refuses a file that is no recording before the editor runs anything", async (t) => {
  const project = makeProject(t, { ...FILES, "mine.json": '{ "a": 1 }', "notes.txt": "Mine" });
  const unity = await startUnity(project, { tools: [{ name: "ping", run: () => "pong" }] });
  for (const file of ["mine.json", "notes.txt", "plugins", "notes.txt/below.json"]) {
    const { stderr, code } = await cli(project, ["call", "ping", "--record", file]);
    assert.equal(code, 2, file);
    assert.match(stderr, /not a recording|Cannot record/);
  }
  assert.deepEqual([project.read("mine.json"), project.read("notes.txt")], ['{ "a": 1 }', "Mine"]);
  assert.deepEqual(unity.executions, []);
});

test("--record does not let arguments that break the schema through to the bridge", async (t) => {
  const project = servedProject(t);
  const unity = await project.simulate("bridge 2.12");
  const { stderr } = await cli(project, ["call", "echo", '{"n":"one"}', "--record", "r.json"]);
  assert.match(stderr, /INVALID_ARGUMENTS/);
  assert.deepEqual(unity.executions, []);
});

test("--record keeps a reply that came while a dialog was open", async (t) => {
  const project = makeProject(t, FILES);
  const tools = [{ name: "editor status", mainThreadRequired: false, run: () => "blocked" }];
  (await startUnity(project, { tools })).busyReason = "blocked_by_dialog";
  const { stderr } = await cli(project, ["call", "editor_status", "--record", "r.json"]);
  assert.match(stderr, /Recorded 1 editor reply/);
  assert.equal(JSON.parse(project.read("r.json")).kind, "unity-pipeline");
});

test("with no editor, --record writes nothing and fails", async (t) => {
  const project = makeProject(t, FILES);
  const { stderr, code } = await cli(project, ["call", "shrug", '{"name":"x"}', "--record", "r.json"]);
  assert.equal(code, 1);
  assert.match(stderr, /Nothing was recorded/);
  assert.equal(existsSync(project.path("r.json")), false);
  await assert.rejects(load(project, { recording: project.path("r.json") }), /no such recording/);
});
