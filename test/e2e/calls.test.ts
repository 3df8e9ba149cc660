import assert from "node:assert/strict";
import { test } from "node:test";
import { answering, plugin, tool } from "../support/project.ts";
import { start } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";

const WAITS = `(_, ctx) => {
  ctx.signal.addEventListener("abort", () => ctx.log.info("aborted", ctx.signal.reason.code, ++aborts));
  ctx.log.info("began");
  return new Promise(() => {});
}`;
const waiting = (extra) =>
  plugin(`let aborts = 0;${tool("wait", WAITS, extra)}${tool("aborted", "() => aborts")}`);

test("a deadline aborts the signal and leaves a healthy process running; the config overrules the tool", async (t) => {
  const bay = await start(t, { "plugins/a.ts": waiting("timeoutMs: 50") });
  assert.match(await bay.fails("wait"), /^TIMED_OUT: wait .* 50 ms/);
  await bay.log.line(/aborted TIMED_OUT/);
  bay.configure({ plugins: { a: { timeoutMs: 70 } } });
  assert.match(await bay.fails("wait"), / 70 ms/);
  bay.configure({});
  assert.equal(await bay.ok("aborted"), "2");
});

test("a client's cancellation reaches the tool, through nested calls too", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": waiting(),
    "plugins/b.ts": plugin(tool("outer", '(_, ctx) => ctx.callTool("wait")')),
  });
  const controller = new AbortController();
  const call = bay.call("toolbay_call", { name: "outer" }, { signal: controller.signal });
  await bay.log.line(/began/);
  controller.abort();
  await assert.rejects(call);
  await bay.log.line(/aborted CANCELLED 1/);
});

test("ctx.callTool inherits the deadline, has a depth limit, and starts nothing after an abort", async (t) => {
  const late = `(_, ctx) => new Promise(() => ctx.signal.addEventListener("abort", () =>
    ctx.callTool("other").catch((error) => ctx.log.info("refused", error.code))))`;
  const bay = await start(t, {
    "plugins/a.ts":
      plugin(`let aborts = 0;${tool("wait", WAITS)}${tool("outer", '(_, ctx) => ctx.callTool("wait")', "timeoutMs: 300")}
      ${tool("again", '(_, ctx) => ctx.callTool("again")')}${tool("late", late, "timeoutMs: 50")}`),
    "plugins/b.ts": answering("other", 1),
  });
  assert.match(await bay.fails("again"), /^LIMIT_EXCEEDED: .*more than 16 deep/);
  assert.match(await bay.fails("outer"), /^TIMED_OUT: outer/);
  await bay.log.line(/aborted TIMED_OUT/);
  await bay.fails("late");
  await bay.log.line(/refused TIMED_OUT/);
});

test("progress reaches the client while the tool runs", async (t) => {
  const run = '(_, ctx) => { ctx.progress(1, 2, "half"); return new Promise(() => {}); }';
  const bay = await start(t, { "plugins/a.ts": plugin(tool("work", run)) });
  const progress = new Recorder();
  bay.call("work", {}, { onprogress: progress.add }).catch(() => {});
  assert.deepEqual(await progress.until((seen) => seen[0]), { progress: 1, total: 2, message: "half" });
});

test("options are validated, live, and reach setup and tools with env and the project root", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { plugins: { a: { options: { size: 1 }, env: { FLAVOUR: "mint" } } } },
    "plugins/a.ts":
      plugin(`export default definePlugin({ options: v.object({ size: v.number(), unit: v.optional(v.string(), "m") }) });
      ${tool("a", "(_, ctx) => [ctx.options, process.env.FLAVOUR ?? null, ctx.projectRoot, process.cwd()]")}`),
  });
  assert.deepEqual(await bay.json("a"), [{ size: 1, unit: "m" }, "mint", bay.root, bay.root]);
  bay.configure({ plugins: { a: { options: { size: "big" } } } });
  assert.match(await bay.ok("a"), /"size":1[\s\S]*INVALID_OPTIONS[\s\S]*- size: /);
  bay.configure({ plugins: { a: { options: { size: 2 } } } });
  assert.deepEqual((await bay.json("a")).slice(0, 2), [{ size: 2, unit: "m" }, null]);
});

test("many calls in flight each get their own answer, across reloads", async (t) => {
  const echo = (n) => plugin(tool("echo", `({ id }) => [id, ${n}]`, "input: v.object({ id: v.number() })"));
  const bay = await start(t, { "plugins/a.ts": echo(0) });
  const calls = [];
  for (let version = 1; version <= 10; version++) {
    bay.write("plugins/a.ts", echo(version));
    for (let id = 0; id < 20; id++) {
      calls.push(bay.json("echo", { id }).then(([got, from]) => assert.ok(got === id && from >= version)));
    }
    await calls.at(-20);
  }
  await Promise.all(calls);
});
