/**
 * The limits of docs/limits.md through which a flood could exhaust the host's memory or stack, each passed on a
 * host whose memory is capped. That page has other limits too. The time that each took is printed.
 */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { INITIALIZE, request } from "../mcp/support.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { textOf } from "../support/toolbay.ts";
import { Recorder } from "../support/wait.ts";
import { HEAP_CAP_MB, mib, spawnHost, startShared } from "./support.ts";

const MIB = 2 ** 20;
/** The cap on the heap leaves out Buffers. This is below the 1 GiB that the largest file and request have. */
const RSS_CAP = 768 * MIB;
/** For the limits that themselves let the host hold hundreds of MiB. */
const ROOMY = { rssCap: 2 * RSS_CAP };

/** A host on raw stdio, since clients will not send all that is needed. It has to outlive `pass`. */
function limit(name, files, pass, { rssCap = RSS_CAP } = {}) {
  test(name, async (t) => {
    const project = makeProject(t, { "plugins/calm.ts": answering("calm", "calm"), ...files });
    const { child, log, measure } = spawnHost(project);
    const waiting = new Map();
    const notices = new Recorder();
    createInterface({ input: child.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      (waiting.get(message.id) ?? notices.add)(message);
    });
    const died = once(child, "close").then(() =>
      assert.fail(`The host died:\n${log.items.slice(-20).join("\n")}`),
    );
    /** `params` is JSON text, whole or in parts. Gives the text of the result or the error. */
    const ask = async (method, ...params) => {
      const id = waiting.size;
      for (const part of [`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":`, ...params, "}\n"])
        child.stdin.write(part);
      const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
      return error?.message ?? (result.content ? textOf(result) : JSON.stringify(result));
    };
    const call = (tool, args = "{}") => ask("tools/call", `{"name":"${tool}","arguments":${args}}`);
    const run = async () => {
      await ask("initialize", JSON.stringify(INITIALIZE.params));
      const began = performance.now();
      await pass({ ...project, ask, call, log, notices });
      const ms = Math.round(performance.now() - began);
      assert.equal(await call("calm"), "calm");
      const [heap, peakRss] = [await measure("heap"), await measure("peakRss")];
      t.diagnostic(`${ms} ms; peak RSS ${mib(peakRss)}; heap after it ${mib(heap)} of ${HEAP_CAP_MB}`);
      assert.ok(peakRss < rssCap, `The host's RSS reached ${mib(peakRss)}, and may be ${mib(rssCap)}`);
    };
    await Promise.race([run(), died]);
  });
}

const wild = (run, extra) => ({ "plugins/wild.ts": plugin(tool("wild", run, extra)) });
const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
/** Holds every call, and reads no more of them, until the file `release` exists. */
const BLOCKED = {
  "plugins/wild.ts": plugin(`import { existsSync } from "node:fs";
    ${tool("wild", '() => { while (!existsSync("release")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10); return 1; }')}`),
};

limit(
  "plugin count",
  { "config/toolbay.json": { enableByDefault: false, plugins: { calm: { enabled: true } } } },
  async (bay) => {
    for (let n = 0; n < 10_000; n++) bay.write(`plugins/p${n}.ts`, "");
    assert.match(await bay.call("toolbay_status"), /Only 10000 plugins are loaded: plugins\/\w+.ts and/);
  },
);

limit("source size", wild("() => 1"), async (bay) => {
  truncateSync(bay.path("plugins/wild.ts"), 1024 * MIB);
  assert.match(await bay.call("wild"), /LIMIT_EXCEEDED: .*more than 32 MiB/);
});

limit("request size", {}, async ({ ask, call }) => {
  assert.equal(await call("calm", `{"a":"${"x".repeat(15 * MIB)}"}`), "calm");
  const gib = Array(1024).fill(Buffer.alloc(MIB, "x"));
  assert.match(await ask("tools/call", '{"name":"calm","arguments":{"a":"', ...gib, '"}}'), /over 16 MiB/);
});

limit("nesting of arguments", {}, async ({ call }) => {
  for (const depth of [501, 1_000_000])
    assert.match(await call("calm", nested(depth)), /nested more than 500 deep/);
});

limit(
  "nesting of a result",
  wild(
    "({ depth }) => Array.from({ length: depth }).reduce((a) => ({ a }), {})",
    'input: v.object({ depth: v.number() }), outputSchema: { type: "object" }',
  ),
  async ({ call }) => {
    assert.match(await call("wild", '{"depth":1001}'), /^\{"a"/);
    // Wherever the stack ends, in the plugin's process or in the host, the call has to be answered.
    for (let depth = 1250; depth < 10_000; depth += 250)
      assert.match(await call("wild", `{"depth":${depth}}`), /^\{"a"|^INVALID_RESULT: .*wild ran/);
    assert.match(
      await call("wild", '{"depth":1000000}'),
      /^INVALID_RESULT: .*wild ran, but its result is not JSON/,
    );
  },
);

limit("nesting of calls", wild('(_, ctx) => ctx.callTool("wild")'), async ({ call }) => {
  assert.match(await call("wild"), /^LIMIT_EXCEEDED: Calls are nested more than 16 deep/);
});

limit("open calls", BLOCKED, async ({ call, write }) => {
  const open = Array.from({ length: 10_000 }, () => call("wild"));
  assert.match(await call("wild"), /^LIMIT_EXCEEDED: 10000 calls are open/);
  write("release", "");
  assert.deepEqual(new Set(await Promise.all(open)), new Set(["1"]));
});

limit(
  "arguments of open calls",
  BLOCKED,
  async ({ call, write }) => {
    const args = `{"a":"${"x".repeat(10 * MIB)}"}`;
    const open = Array.from({ length: 25 }, () => call("wild", args));
    assert.match(await call("wild", args), /^LIMIT_EXCEEDED: .*over 256 MiB/);
    write("release", "");
    assert.deepEqual(new Set(await Promise.all(open)), new Set(["1"]));
  },
  ROOMY,
);

limit(
  "result size",
  wild('({ mib }) => "x".repeat(mib * 2 ** 20)', "input: v.object({ mib: v.number() })"),
  async ({ call }) => {
    assert.match(await call("wild", '{"mib":100}'), /over 8 MiB.*all of it is in/);
    assert.match(
      await call("wild", '{"mib":129}'),
      /^LIMIT_EXCEEDED: .*The call ran, but its result is over 128 MiB/,
    );
  },
  ROOMY,
);

limit(
  "state size",
  wild('async (_, ctx) => { for (let n = 0; ; n++) await ctx.state.set("k" + n, "x".repeat(2 ** 20)); }'),
  async ({ call }) => {
    assert.match(await call("wild"), /^LIMIT_EXCEEDED: .*at most 64 MiB/);
  },
);

limit(
  "messages that a plugin leaves unread",
  wild(
    `async ({ together }, ctx) => {
      await ctx.state.set("large", "x".repeat(2 ** 20));
      for (let n = 0; n < 520; n += together) await Promise.all(Array.from({ length: together }, () => ctx.state.get("large")));
    }`,
    "input: v.object({ together: v.number() }), timeoutMs: 600_000",
  ),
  async ({ call }) => {
    assert.equal(await call("wild", '{"together":1}'), "");
    assert.match(await call("wild", '{"together":5000}'), /^PLUGIN_CRASHED: .*512 MiB of messages unread/);
  },
  ROOMY,
);

limit(
  "log rate and line length",
  wild(
    '(_, ctx) => { process.stdout.write("x".repeat(2 ** 26)); ctx.log.info("y".repeat(2 ** 26)); for (let n = 0; n < 50_000; n++) ctx.log.info(n); }',
  ),
  async ({ call, log, write }) => {
    write("plugins/last.ts", plugin(tool("last", '(_, ctx) => ctx.log.info("still heard")')));
    const began = Date.now();
    await call("wild");
    // The log keeps its order, so all that was let through comes before this line.
    await call("last");
    await log.line(/still heard/);
    await log.line(/wild logs over 1000 lines a second/);
    const lines = log.items.filter((line) => line.startsWith("[wild]")).length;
    // The host's seconds need not start with ours, hence one more.
    const seconds = Math.ceil((Date.now() - began) / 1000) + 1;
    assert.ok(lines > 0 && lines <= 1000 * seconds && lines < 50_000, `${lines} lines in ${seconds} s`);
    assert.ok(log.items.every((line) => line.length < 17_000));
  },
);

limit(
  "progress rate",
  wild("async (_, ctx) => { for (let n = 0; n < 1e6; n++) await ctx.progress(n); }"),
  async ({ ask, notices }) => {
    const began = Date.now();
    await ask("tools/call", '{"name":"wild","_meta":{"progressToken":1}}');
    const reports = notices.items.filter(({ method }) => method === "notifications/progress").length;
    assert.ok(
      reports >= 100 && reports <= 100 * Math.ceil((Date.now() - began + 1) / 1000),
      `${reports} reports`,
    );
  },
);

limit(
  "tools of one plugin",
  {
    "plugins/wild.ts": plugin(`let registry;
      export default definePlugin({ setup(ctx) { registry = ctx.registry; } });
      ${tool("wild", 'async () => { for (let n = 0; ; n++) await registry.registerTool(defineTool({ name: "t" + n, run: () => n })); }')}`),
  },
  async ({ call }) => {
    assert.match(await call("wild"), /^LIMIT_EXCEEDED: .*at most 10000 tools/);
    assert.equal(await call("t9998"), "9998");
  },
);

limit(
  "a plugin's heap",
  {
    ...wild("() => { const hoard = []; for (;;) hoard.push(new Array(1e5).fill(hoard.length)); }"),
    "config/toolbay.json": { plugins: { wild: { maxMemoryMb: 64 } } },
  },
  async ({ call }) => assert.match(await call("wild"), /ran out of memory\n.*maxMemoryMb/),
);

limit("subscriptions", {}, async ({ ask }) => {
  const answers = await Promise.all(
    Array.from({ length: 1025 }, (_, n) => ask("resources/subscribe", `{"uri":"a:${n}"}`)),
  );
  assert.deepEqual(new Set(answers), new Set(["{}", "A session may hold 1024 subscriptions"]));
});

test("HTTP sessions, batches and bodies", async (t) => {
  const { url, clients, measure } = await startShared(
    makeProject(t, { "plugins/calm.ts": answering("calm", "calm") }),
  );
  const post = async (body, session) => {
    const headers = { "content-type": "application/json", ...(session && { "mcp-session-id": session }) };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
    await response.text();
    return response;
  };
  const sessions = [];
  while (sessions.length < 1100) sessions.push((await post(INITIALIZE)).headers.get("mcp-session-id"));
  const pings = (count) => Array.from({ length: count }, (_, id) => request(id, "ping"));
  assert.equal((await post(pings(1), sessions[0])).status, 404);
  assert.equal((await post(pings(100), sessions.at(-1))).status, 200);
  assert.equal((await post(pings(101), sessions.at(-1))).status, 400);
  assert.equal((await post("x".repeat(16 * MIB), sessions.at(-1))).status, 413);
  for (const client of clients) assert.equal(textOf(await client.callTool({ name: "calm" })), "calm");
  t.diagnostic(`heap with 1000 sessions ${mib(await measure("heap"))} of ${HEAP_CAP_MB}`);
});
