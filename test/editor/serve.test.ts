import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { plugin, tool } from "../support/project.ts";
import { cli, DENO } from "../support/toolbay.ts";
import { echo, gate, UNITY } from "./support/rig.ts";
import { servedProject } from "./support/served.ts";

const driver = plugin(`
${tool("drive", "({ name, args }, ctx) => ctx.editor.call(name, args)", "input: v.looseObject({})")}
${tool("hurry", "({ name }, ctx) => ctx.editor.call(name)", "input: v.looseObject({}), timeoutMs: 1500")}
${tool("run_csharp", "(_, ctx) => ctx.editor.evaluate(csharp`return ${41} + 1;`)")}
${tool("look", "async (_, ctx) => ({ status: await ctx.editor.status(), tools: await ctx.editor.listTools() })")}
export default definePlugin({
  setup: (ctx) => ctx.registry.onToolsChanged((event) => ctx.log.info("heard", event.type, event.toolName)),
});`);
const files = { "plugins/driver.ts": driver };

/** Resolves once the client's list satisfies `holds`, looking again at each `list_changed`. */
async function listed(host, holds) {
  for (;;) {
    const seen = host.listChanges.items.length;
    const names = await host.names();
    if (holds(names)) return names;
    await host.listChanges.until((changes) => changes.length > seen);
  }
}

for (const flavour of Object.keys(UNITY)) {
  describe(flavour, () => {
    test("a plugin drives an editor that starts after the host", async (t) => {
      const project = servedProject(t, files);
      const host = await project.serve();
      assert.match(await host.fails("drive", { name: "echo" }), /EDITOR_OFFLINE[\s\S]*Open that project/);

      const evaluate = (source) => source.includes("return 41 + 1;") && 42;
      const unity = await project.simulate(flavour, { evaluate });
      await listed(host, (names) => names.includes("echo"));
      await host.log.line(/heard Added echo/);
      assert.deepEqual((await host.json("drive", { name: "echo", args: { text: "안녕" } })).data, {
        text: "안녕",
      });
      assert.equal(await host.json("run_csharp"), 42);
      const { status, tools } = await host.json("look");
      assert.equal(status.state, "ready");
      assert.ok(tools.some(({ name }) => name === "echo"));
      assert.deepEqual(unity.violations, []);
    });

    test("tools stay listed through a reload, and a call waits with progress", async (t) => {
      const project = servedProject(t, files);
      const unity = await project.simulate(flavour);
      const host = await project.serve();
      const before = await listed(host, (names) => names.includes("echo"));
      await unity.beginReload();
      assert.match(await host.fails("hurry", { name: "echo" }), /EDITOR_RELOADING/);

      let answer;
      const progress = await new Promise((onprogress) => {
        answer = Promise.all([host.ok("echo"), host.ok("drive", { name: "echo" }, { onprogress })]);
      });
      assert.match(progress.message, /reloading/);
      assert.deepEqual(await host.names(), before);
      await unity.start();
      await answer;
      assert.equal(unity.executions.length, 2);
      assert.ok(!host.log.items.some((line) => /heard Removed/.test(line)));
    });

    test("a tool's deadline leaves a sent command's outcome unknown", async (t) => {
      const slow = gate();
      const project = servedProject(t, files);
      const unity = await project.simulate(flavour, { tools: [slow.tool] });
      const host = await project.serve();
      await host.ok("look");
      assert.match(await host.fails("hurry", { name: "slow" }), /OUTCOME_UNKNOWN/);
      assert.equal(unity.executions.length, 1);
    });

    test("a 64-bit id crosses every process unchanged", async (t) => {
      const project = servedProject(t, files);
      const unity = await project.simulate(flavour);
      const host = await project.serve();
      const n = "9223372036854775807";
      assert.equal((await host.json("drive", { name: "echo", args: { n } })).data.n, n);
      assert.equal((await host.json("echo", { n })).data.n, n);
      assert.deepEqual(
        unity.executions.map(({ args }) => args.n),
        [BigInt(n), BigInt(n)],
      );
    });
  });
}

test("the editor's tools go when it quits", async (t) => {
  const project = servedProject(t, files);
  const unity = await project.simulate("bridge 2.12");
  const host = await project.serve();
  await listed(host, (names) => names.includes("echo"));
  await unity.quit();
  await listed(host, (names) => !names.includes("echo"));
  await host.log.line(/heard Removed echo/);
});

test("past 32 tools, expose chooses what is listed, and the rest can be found and called", async (t) => {
  const project = servedProject(t);
  const numbered = (count) =>
    Array.from({ length: count }, (_, n) => ({ name: `asset t${n}`, run: () => n }));
  const unity = await project.simulate("pipeline");
  unity.tools = numbered(32);
  const host = await project.serve();
  await listed(host, (names) => names.length === 32);
  unity.tools = numbered(33);
  await listed(host, (names) => names.length === 0);
  assert.match(await host.ok("toolbay_find", { query: "t32" }), /asset_t32/);
  assert.equal(await host.ok("toolbay_call", { name: "asset_t32" }), "32");

  project.configure({ editor: { expose: ["asset_t3?"] } });
  assert.deepEqual(await listed(host, (names) => names.length > 0), ["asset_t30", "asset_t31", "asset_t32"]);
});

test("a disabled editor tool is out of reach, even for a call that came before it was known", async (t) => {
  const project = servedProject(t, files);
  project.configure({ disabledTools: ["echo", "late"], disabledGroups: ["script"] });
  const unity = await project.simulate("pipeline", { evaluate: () => 42 });
  const host = await project.serve();
  await host.ok("look");
  assert.deepEqual(await host.names(), ["drive", "hurry", "look", "run_csharp"]);

  unity.tools = [...unity.tools, { ...echo, name: "late" }];
  assert.match(await host.fails("drive", { name: "late" }), /late is disabled/);
  assert.match(await host.fails("drive", { name: "echo" }), /echo is disabled/);
  assert.match(await host.fails("run_csharp"), /script_eval is disabled/);
  await host.fails("toolbay_call", { name: "echo" });
  assert.deepEqual(unity.executions, []);
});

test("a plugin's grant holds for a tool that has only just appeared", async (t) => {
  const project = servedProject(t, files);
  project.configure({ denoPath: DENO, plugins: { driver: { permissions: { editor: ["echo"] } } } });
  const unity = await project.simulate("pipeline");
  const host = await project.serve();
  await host.ok("drive", { name: "echo" });
  unity.tools = [...unity.tools, { ...echo, name: "late" }];
  assert.match(await host.fails("drive", { name: "late" }), /PERMISSION_DENIED/);
  assert.equal(unity.executions.length, 1);
});

test("toolbay reconnect lifts a refusal in a running host, and new settings do not", async (t) => {
  const project = servedProject(t, files);
  const unity = await project.simulate("bridge 2.12");
  unity.approval = "denied";
  const host = await project.serve();
  assert.match(await host.fails("drive", { name: "echo" }), /EDITOR_REFUSED[\s\S]*toolbay reconnect/);
  unity.approval = "allowed";
  assert.match(await host.fails("echo"), /EDITOR_REFUSED/);
  project.configure({ editor: { kind: "unity-socket" } });
  assert.match(await host.fails("drive", { name: "echo" }), /EDITOR_REFUSED[\s\S]*toolbay reconnect/);
  assert.equal(unity.connections, 1);

  assert.equal((await cli(project, ["reconnect"])).code, 0);
  await host.ok("echo");
});

test("the Pipeline token reaches no plugin, log or result", async (t) => {
  const spy = plugin(tool("spy", "async (_, ctx) => [process.env, process.argv, await ctx.editor.status()]"));
  const project = servedProject(t, { ...files, "plugins/spy.ts": spy });
  const leak = { name: "leak", run: () => Promise.reject(new Error(`Token ${unity.token}`)) };
  const unity = await project.simulate("pipeline", { tools: [leak] });
  const host = await project.serve();
  const seen = [
    await host.ok("spy"),
    await host.ok("look"),
    await host.fails("leak"),
    await host.fails("drive", { name: "leak" }),
    await host.ok("toolbay_status"),
    ...host.log.items,
  ].join("\n");
  assert.match(seen, /Token \[token\]/);
  assert.ok(!seen.includes(unity.token));
});

test("a command whose HTTP connection drops is not sent again by the runtime", async (t) => {
  const project = servedProject(t, files);
  const unity = await project.simulate("mcp by url");
  project.configure({ editor: unity.config });
  const host = await project.serve();
  await host.ok("drive", { name: "echo", args: { n: 1 } });
  unity.dropAt = (point) => point === "after-run";
  assert.match(await host.fails("drive", { name: "echo", args: { n: 2 } }), /OUTCOME_UNKNOWN/);
  assert.deepEqual(
    unity.executions.map(({ args }) => args.n),
    [1, 2],
  );
});
