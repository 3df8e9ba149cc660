import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import process from "node:process";
import { test } from "node:test";
import { INITIALIZE, rawStdio, request } from "../mcp/support.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { start } from "../support/toolbay.ts";
import { descendants, gone, isAlive } from "../support/wait.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const listening = (
  port,
  word,
  afterwards = "return () => { ctx.log.info('cleanup', said); server.close(); };",
) =>
  plugin(`import { createServer } from "node:net"; import { once } from "node:events";
    const said = "${word}";
    export default definePlugin({ async setup(ctx) {
      const server = createServer((socket) => socket.end()).listen(${port}, "127.0.0.1");
      await once(server, "listening");
      ctx.log.info("setup", said);
      ${afterwards}
    } });
    ${tool("word", "() => said")}`);

const SPAWNS_A_CHILD = `import { spawn } from "node:child_process"; import process from "node:process";
  ${tool("pids", '() => [process.pid, spawn("sleep", ["600"]).pid]')}
  ${tool("spin", '(_, ctx) => { ctx.log.info("spinning"); while (true) {} }')}`;

test("atomic: a running call finishes on its version, while new calls get all of the new one", async (t) => {
  const version = (word) =>
    plugin(`import { existsSync } from "node:fs"; import { setTimeout } from "node:timers/promises";
      ${tool("slow", `async (_, ctx) => { ctx.log.info("began"); while (!existsSync("go")) await setTimeout(5); return "${word}"; }`)}
      ${tool(`only_${word}`, `() => "${word}"`)}`);
  const bay = await start(t, { "plugins/a.ts": version("old") });
  const running = bay.ok("slow");
  await bay.log.line(/began/);
  const { pid } = await bay.plugin("a");
  bay.write("plugins/a.ts", version("new"));
  assert.deepEqual(await bay.names(), ["only_new", "slow"]);
  assert.equal(await bay.ok("only_new"), "new");
  bay.write("go", "");
  assert.equal(await running, "old");
  await gone(pid);
});

test("the old cleanup runs before the new setup, so a port is free again", async (t) => {
  const port = await freePort();
  const bay = await start(t, { "plugins/a.ts": listening(port, "one") });
  const story = () =>
    bay.log.items.filter((line) => /^\[\w\] (setup|cleanup)/.test(line)).map((line) => line.slice(4));
  bay.write("plugins/a.ts", listening(port, "two", ""));
  assert.equal(await bay.ok("word"), "two");
  bay.write("plugins/a.ts", listening(port, "three"));
  assert.equal(await bay.ok("word"), "three");
  bay.write("plugins/a.ts", listening(port, "four", 'throw new Error("late failure");'));
  assert.match(await bay.ok("word"), /^three\n[\s\S]*late failure/);
  bay.write("plugins/a.ts", listening(port, "five"));
  assert.equal(await bay.ok("word"), "five");
  bay.rename("plugins/a.ts", "plugins/b.ts");
  assert.equal(await bay.ok("word"), "five");
  const expected =
    "setup one, cleanup one, setup two, setup three, cleanup three, setup four, setup three, cleanup three, setup five, cleanup five, setup five";
  await bay.log.until(() => story().length >= 11);
  assert.equal(story().join(", "), expected);
});

test("a setup or cleanup that hangs is given up on", async (t) => {
  const withSetup = (word, body) =>
    plugin(`export default definePlugin({ setup() { ${body} } });${tool("a", `() => "${word}"`)}`);
  const bay = await start(t, { "plugins/a.ts": withSetup("one", "return () => { while (true) {} };") });
  bay.write("plugins/a.ts", withSetup("two", ""));
  assert.equal(await bay.ok("a"), "two");
  await bay.log.line(/Cleanup failed: it did not finish/);
  bay.configure({ loadTimeoutMs: 1500 });
  bay.write("plugins/a.ts", withSetup("three", "while (true) {}"));
  assert.match(await bay.ok("a"), /^two\n[\s\S]*setup timed out/);
});

test("a process starts at the first call, and unloading ends it with its children", async (t) => {
  const bay = await start(t, { "plugins/a.ts": plugin(SPAWNS_A_CHILD), "plugins/b.ts": answering("b", 1) });
  assert.equal((await bay.plugin("a")).state, "idle");
  const pids = await bay.json("pids");
  assert.ok(pids.every(isAlive));
  assert.equal((await bay.plugin("a")).pid, pids[0]);
  bay.remove("plugins/a.ts");
  await gone(...pids);
});

test("ctx.state outlives reloads and crashes, and is each plugin's own", async (t) => {
  const counter = (name, step) =>
    plugin(`${tool(name, `async (_, { state }) => { const n = ((await state.get("n")) ?? 0) + ${step}; await state.set("n", n); return n; }`)}
      ${tool(`${name}_exit`, "() => process.exit(1)")}${tool(`${name}_reset`, '(_, { state }) => state.delete("n")')}`);
  const bay = await start(t, { "plugins/a.ts": counter("a", 1), "plugins/b.ts": counter("b", 100) });
  assert.deepEqual([await bay.ok("a"), await bay.ok("b")], ["1", "100"]);
  bay.write("plugins/a.ts", counter("a", 2));
  assert.equal(await bay.ok("a"), "3");
  await bay.fails("a_exit");
  assert.equal(await bay.ok("a"), "5");
  await bay.ok("a_reset");
  assert.equal(await bay.ok("a"), "2");
});

test("a plugin with setup starts again by itself after a crash", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin('export default definePlugin({ setup: (ctx) => ctx.log.info("up") });'),
  });
  process.kill((await bay.plugin("a")).pid, "SIGKILL");
  await bay.log.until((lines) => lines.filter((line) => line === "[a] up").length === 2);
});

test("setup can call another plugin's tools, and is told that it cannot call its own", async (t) => {
  const caller = (word) =>
    plugin(`${tool("own", `() => "${word}"`)} export default definePlugin({ async setup(ctx) {
      for (const name of ["z", "own"]) ctx.log.info("${word}", textOf(await ctx.callTool(name)));
    } });`);
  const bay = await start(t, { "plugins/a.ts": caller("one"), "plugins/z.ts": answering("z", "from z") });
  await bay.log.line(/one from z/);
  await bay.log.line(/one NOT_FOUND/);
  bay.write("plugins/a.ts", caller("two"));
  await bay.log.line(/two SETUP_FAILED: setup cannot call its own/);
  assert.equal(await bay.ok("own"), "two");
});

for (const [how, end] of [
  ["closing stdin", (host) => host.stdin.end()],
  ["SIGTERM", (host) => host.kill("SIGTERM")],
  ["SIGKILL", (host) => host.kill("SIGKILL")],
]) {
  test(`${how} ends every descendant, a plugin in a busy loop too`, {
    skip: process.platform !== "linux",
  }, async (t) => {
    const { child: host, log, send } = rawStdio(makeProject(t, { "plugins/a.ts": plugin(SPAWNS_A_CHILD) }));
    send(INITIALIZE);
    for (const name of ["pids", "spin"]) send(request(name, "tools/call", { name }));
    await log.line(/spinning/);
    const tree = descendants(host.pid);
    assert.ok(tree.length >= 2);
    end(host);
    await gone(host.pid, ...tree);
  });
}
