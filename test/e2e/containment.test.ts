import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { answering, plugin, tool } from "../support/project.ts";
import { start } from "../support/toolbay.ts";

const withNeighbour = (t, body, config = {}) =>
  start(t, {
    "config/toolbay.json": config,
    "plugins/wild.ts": plugin(`${body}\n${tool("calm", '() => "calm"')}`),
    "plugins/other.ts": answering("other", "fine"),
  });

test("an endless loop ends at its deadline, takes only its own plugin's calls, and the next call works", async (t) => {
  const bay = await withNeighbour(
    t,
    tool("spin", '(_, ctx) => { ctx.log.info("spinning"); while (true) {} }', "timeoutMs: 1500") +
      tool("wait", '(_, ctx) => { ctx.log.info("waiting"); return new Promise(() => {}); }'),
  );
  await bay.ok("other");
  const bystander = bay.fails("wait");
  await bay.log.line(/waiting/);
  const spinning = bay.fails("spin");
  await bay.log.line(/spinning/);
  assert.equal(await Promise.race([spinning, bay.ok("other")]), "fine");
  assert.match(await spinning, /^TIMED_OUT: spin .*1500 ms/);
  assert.equal(await bay.ok("calm"), "calm");
  assert.match(await bystander, /^PLUGIN_CRASHED: .*stuck when spin had to stop/);
  assert.equal(bay.log.items.filter((line) => line === "[wild] waiting").length, 1);
});

const CRASHES = {
  "process.exit": ["() => process.exit(7)", /exited with code 7/],
  "a kill": ['() => process.kill(process.pid, "SIGKILL")', /ended by SIGKILL/],
  "an uncaught exception": [
    '() => new Promise(() => setTimeout(() => { throw new Error("from a timer"); }))',
    /plugins\/wild.ts:2:\d+: Uncaught exception: from a timer/,
  ],
  "running out of memory": [
    "() => { const hoard = []; for (;;) hoard.push(new Array(1e5).fill(hoard.length)); }",
    /ran out of memory\n.*maxMemoryMb/,
  ],
};
for (const [what, [run, cause]] of Object.entries(CRASHES)) {
  test(`${what} fails that call alone, and the next call works`, async (t) => {
    const bay = await withNeighbour(t, tool("crash", run), { plugins: { wild: { maxMemoryMb: 64 } } });
    for (let round = 0; round < 3; round++) assert.match(await bay.fails("crash"), cause);
    assert.deepEqual([await bay.ok("other"), await bay.ok("calm")], ["fine", "calm"]);
  });
}

test("stray output and an unhandled rejection go to the log", async (t) => {
  const bay = await withNeighbour(
    t,
    `import { writeSync } from "node:fs"; let calls = 0;
    ${tool("noisy", '() => { console.log("a log"); Promise.reject(new Error("lost")); writeSync(1, "raw bytes"); return ++calls; }')}`,
  );
  const errors = [];
  bay.client.onerror = (error) => errors.push(error);
  assert.equal(await bay.ok("noisy"), "1");
  for (const line of [
    /\[wild\] a log/,
    /\[wild\] raw bytes/,
    /Unhandled rejection: Error: lost/,
    /at .*plugins\/wild.ts:3:/,
  ]) {
    await bay.log.line(line);
  }
  assert.equal(await bay.ok("noisy"), "2");
  assert.deepEqual(errors, []);
});

test("a flood of logs is cut, and says so", async (t) => {
  const bay = await withNeighbour(
    t,
    tool("flood", "(_, ctx) => { for (let n = 0; n < 20_000; n++) ctx.log.info(n); }"),
  );
  bay.write("plugins/other.ts", plugin(tool("other", '(_, ctx) => ctx.log.info("still heard")')));
  const began = Date.now();
  await bay.ok("flood");
  // The log keeps its order, so all that was let through comes before this line.
  await bay.ok("other");
  await bay.log.line(/still heard/);
  await bay.log.line(/wild logs over 1000 lines a second/);
  const lines = bay.log.items.filter((line) => line.startsWith("[wild]")).length;
  // The host's seconds need not start with ours, hence one more.
  const seconds = Math.ceil((Date.now() - began) / 1000) + 1;
  assert.ok(lines >= 1000 && lines <= 1000 * seconds && lines < 20_000, `${lines} lines in ${seconds} s`);
});

test("a value that is not JSON fails its call, and names what is wrong", async (t) => {
  const values = {
    cycle: ["(() => { const a = {}; a.a = a; return a; })()", /circular/],
    big: ["({ id: 1n })", /BigInt/],
    map: ["({ byName: new Map([[1, 2]]) })", /A Map at "byName"/],
    unawaited: ["[Promise.resolve(1)]", /A Promise at "0"/],
    nan: ["0 / 0", /NaN/],
    code: ["() => 1", /A function/],
  };
  const bay = await withNeighbour(
    t,
    Object.entries(values)
      .map(([name, [code]]) => tool(name, `() => ${code}`))
      .join("\n"),
  );
  for (const [name, [, cause]] of Object.entries(values)) {
    const text = await bay.fails(name);
    assert.match(text, /^INVALID_RESULT: .*is not JSON/);
    assert.match(text, cause);
  }
  assert.equal(await bay.ok("calm"), "calm");
});

test("half an emoji crosses the processes in both directions", async (t) => {
  const bay = await withNeighbour(
    t,
    tool("echo", "({ text }) => text", "input: v.object({ text: v.string() })"),
  );
  const text = "hi 😀".slice(0, 4);
  assert.equal(await bay.ok("echo", { text }), text);
});

test("a result over 8 MiB is written whole to a file, and old ones are cleared away", async (t) => {
  const bay = await withNeighbour(
    t,
    tool("huge", '() => "가".repeat(3_000_000) + "end"') + tool("large", '() => "x".repeat(8e6)'),
  );
  for (let old = 0; old < 30; old++) bay.write(`.toolbay/results/0${old}.txt`, "");
  const [start, note] = (await bay.ok("huge")).split("\n");
  assert.equal(start, "가".repeat(4000));
  assert.equal(readFileSync(/all of it is in (.*)/.exec(note)[1], "utf8"), `${"가".repeat(3_000_000)}end`);
  assert.equal(readdirSync(bay.path(".toolbay/results")).length, 20);
  assert.equal((await bay.ok("large")).length, 8e6);
});

test("a plugin that hangs or exits while a batch is read costs the others nothing", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000 },
    "plugins/a.ts": answering("a", 1),
    "plugins/b.ts": plugin("while (true) {}"),
    "plugins/c.ts": plugin(`setTimeout(() => process.exit(1));${tool("c", "() => 3")}`),
    "plugins/d.ts": plugin("process.exit(1);"),
    "plugins/e.ts": answering("e", 5),
  });
  assert.deepEqual(
    (await bay.names()).filter((name) => name !== "c"),
    ["a", "e"],
  );
  assert.equal(await bay.ok("e"), "5");
  assert.deepEqual([(await bay.plugin("b")).state, (await bay.plugin("d")).state], ["loading", "failed"]);
});
