/** What a plugin or a client can make the host hold. test/soak/limits.suite.ts has the limits that take long to reach. */
import assert from "node:assert/strict";
import { readdirSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { connect, start } from "../support/toolbay.ts";
import { eventually } from "../support/wait.ts";

const withRegistry = (...tools) =>
  plugin(`let registry;
    const made = (n) => defineTool({ name: "t" + n, description: "A tool", run: () => n });
    export default definePlugin({ setup(ctx) { registry = ctx.registry; } });
    ${tools.join("\n")}`);

test("a plugin that was too large loads once it is small again", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 1) });
  truncateSync(bay.path("plugins/a.ts"), 2 ** 25 + 1);
  assert.match(await bay.ok("a"), /^1\n.*stale.*\nLIMIT_EXCEEDED: .*32 MiB/);
  bay.write("plugins/a.ts", answering("a", 2));
  assert.equal(await bay.ok("a"), "2");
});

test("arguments that are nested too deep are refused by name", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 1) });
  const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);
  assert.equal(await bay.ok("a", nested(500)), "1");
  assert.match(await bay.fails("a", nested(501)), /^LIMIT_EXCEEDED: .*nested more than 500 deep/);
});

test("a flood of progress is thinned", async (t) => {
  const run = "(_, ctx) => { for (let n = 0; n < 50_000; n++) ctx.progress(n); return Date.now(); }";
  const bay = await start(t, { "plugins/a.ts": plugin(tool("a", run)) });
  let reports = 0;
  const began = Date.now();
  const ended = Number(await bay.ok("a", {}, { onprogress: () => reports++ }));
  assert.ok(reports <= 100 * (1 + Math.ceil((ended - began) / 1000)), `${reports} reports`);
});

test("tools that are registered one by one reach the host in a few swaps, before the call ends", async (t) => {
  const run = `async (_, ctx) => {
    for (let n = 0; n < 300; n++) await registry.registerTool(made(n));
    const own = textOf(await ctx.callTool("t299"));
    for (let n = 0; n < 300; n++) await registry.registerTool(made(300));
    return own;
  }`;
  const bay = await start(t, { "plugins/a.ts": withRegistry(tool("fill", run)) });
  assert.equal(await bay.ok("fill"), "299");
  assert.equal((await bay.names()).length, 302);
  bay.remove("plugins/a.ts");
  await bay.log.line(/Removed t300/);
  assert.ok(bay.log.items.filter((line) => /Refreshed t300/.test(line)).length < 5);
});

test("a plugin's own open calls leave room for everyone else's", async (t) => {
  const flood = `async (_, ctx) => {
    const calls = Array.from({ length: 10_001 }, () => ctx.callTool("hang").then(textOf, (error) => error.message));
    ctx.log.info(await Promise.race(calls));
    await Promise.all(calls);
  }`;
  const bay = await start(t, {
    "plugins/a.ts": plugin(tool("flood", flood)),
    "plugins/b.ts": plugin(tool("hang", "() => new Promise(() => {})") + tool("calm", '() => "calm"')),
  });
  bay.call("flood").catch(() => {});
  await bay.log.line(/\[a\] .*10000 calls are open/);
  assert.equal(await bay.ok("calm"), "calm");
});

test("results that the project has no room for do not pile up in the temporary folder", async (t) => {
  const project = makeProject(t, {
    ".toolbay": "A file, so that nothing can be written below it",
    "plugins/a.ts": plugin(tool("huge", '() => "x".repeat(2 ** 23)')),
  });
  project.env.TMPDIR = project.home;
  const bay = await connect(project);
  for (let call = 0; call < 22; call++) await bay.ok("huge");
  const files = readdirSync(project.home, { recursive: true }).filter((name) => name.endsWith(".txt"));
  assert.equal(files.length, 20);
});

test("a plugin that answers each event with refreshes does not multiply the events", async (t) => {
  const echoing = plugin(`let events = 0;
    export default definePlugin({ setup(ctx) {
      ctx.registry.onToolsChanged(() => { if (++events <= 50) for (let n = 0; n < 1000; n++) ctx.registry.refresh(); });
    } });
    ${tool("heard", "() => events")}`);
  const bay = await start(t, { "plugins/a.ts": echoing });
  bay.write("plugins/b.ts", answering("b", 1));
  await eventually(async () => (await bay.json("heard")) > 50);
  assert.ok((await bay.json("heard")) < 100);
});

test("a setup that passes a limit is not tried again at each call", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 1) });
  const setup = 'async setup(ctx) { ctx.log.info("trying"); await ctx.state.set("k", "x".repeat(2 ** 26)); }';
  bay.write("plugins/a.ts", plugin(`export default definePlugin({ ${setup} });`));
  for (let call = 0; call < 3; call++) assert.match(await bay.ok("a"), /^1\n.*stale.*\nLIMIT_EXCEEDED/);
  const { logs } = await bay.json("toolbay_status", { plugin: "a" });
  assert.equal(logs.filter((line) => line.endsWith("trying")).length, 1);
});
