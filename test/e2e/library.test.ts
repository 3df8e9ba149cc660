import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { commandLine, outputOf, REPO } from "../support/toolbay.ts";

/** Runs a program that embeds the built library, on the host's runtime. It has to end by itself. */
async function embed(project, body) {
  const dist = pathToFileURL(`${REPO}dist/`);
  project.write(
    "embed.mjs",
    `import fs from "node:fs"; import { createHost } from "${dist}host.js"; import { defineTool, textOf } from "${dist}runtime/api.mjs";
    const host = await createHost({ projectRoot: "." });
    const out = [];
    ${body}
    await host.close();
    out.push(textOf(await host.callTool("a")));
    console.log(JSON.stringify(out));`,
  );
  const { command, args } = commandLine();
  const child = spawn(command, [...args.slice(0, -1), "embed.mjs"], { cwd: project.root, env: project.env });
  const { stdout, stderr, code } = await outputOf(child);
  assert.equal(code, 0, stderr);
  const out = JSON.parse(stdout);
  assert.match(out.pop(), /^HOST_CLOSED/);
  return out;
}

test("an embedder sees a save as one Refreshed, and a rescan that finds nothing as nothing", async (t) => {
  const out = await embed(
    makeProject(t, { "plugins/a.ts": answering("a", "one") }),
    `host.registry.onToolsChanged((event) => out.push(event));
    out.push(textOf(await host.callTool("a")));
    await host.listTools();
    fs.writeFileSync("plugins/a.ts", ${JSON.stringify(answering("a", "two"))});
    out.push(textOf(await host.callTool("a")));
    fs.writeFileSync("plugins/a.ts", ${JSON.stringify(answering("b", "two"))});
    await host.listTools();`,
  );
  assert.deepEqual(out, [
    "one",
    { type: "Refreshed", toolNames: ["a"] },
    "two",
    { type: "Removed", toolName: "a" },
    { type: "Added", toolName: "b" },
  ]);
});

test("an embedder's own tools take the same path as a plugin's", async (t) => {
  const out = await embed(
    makeProject(t, {
      "plugins/a.ts": answering("a", "one"),
      "config/toolbay.json": { disabledTools: ["toolbay_*"] },
    }),
    `const stop = host.registry.onToolsChanged((event) => out.push(event));
    host.registry.registerTool(defineTool({
      name: "mine", description: "", timeoutMs: 30000, inputSchema: { type: "object", required: ["n"] },
      run: async ({ n }, ctx) => n + textOf(await ctx.callTool("a")),
    }));
    out.push(textOf(await host.callTool("mine", { n: 1 })), (await host.callTool("mine")).isError);
    out.push(textOf(await host.callTool("mine", { n: 1 }, { signal: AbortSignal.abort() })));
    host.registry.refresh();
    out.push(host.registry.unregisterTool("a"));
    stop();
    out.push(host.registry.unregisterTool("mine"), (await host.listTools()).map(({ name }) => name));`,
  );
  assert.deepEqual(out, [
    { type: "Added", toolName: "mine" },
    "1one",
    true,
    "CANCELLED: The call was cancelled",
    { type: "Refreshed", toolNames: ["a", "mine"] },
    false,
    true,
    ["a"],
  ]);
});

test("thousands of registrations in a row are published together, in time for the next call", async (t) => {
  const out = await embed(
    makeProject(t),
    `let added = 0;
    host.registry.onToolsChanged(({ type }) => { if (type === "Added") added++; });
    for (let n = 1; n <= 5000; n++)
      host.registry.registerTool(defineTool({ name: "t" + n, description: "", run: () => n }));
    out.push(added < 5000, textOf(await host.callTool("t5000")), added);`,
  );
  assert.deepEqual(out, [true, "5000", 5000]);
});

test("of a flood, an embedder hears 1,000 lines each second, and the host keeps the last 500", async (t) => {
  const flood = tool("flood", "(_, ctx) => { for (let n = 0; n < 3000; n++) ctx.log.info(n); }");
  const [heard, kept] = await embed(
    makeProject(t, { "plugins/wild.ts": plugin(flood), "plugins/a.ts": answering("a", "one") }),
    `await host.listTools();
    const heard = [];
    host.events.on("log", ({ source, message }) => heard.push(source + ": " + message));
    // The clock stands still during each flood, so the counts are exact on any machine.
    const { now } = Date;
    for (const time of [now() + 1000, now() + 3000]) {
      Date.now = () => time;
      await host.callTool("flood");
    }
    Date.now = now;
    out.push([...heard], host.recentLog().map(({ source, message }) => source + ": " + message));`,
  );
  const second = [
    ...Array.from({ length: 1000 }, (_, n) => `wild: ${n}`),
    "toolbay: wild logs over 1000 lines a second; the rest are dropped",
  ];
  assert.deepEqual(
    heard.filter((line) => /^(toolbay: )?wild/.test(line)),
    [...second, ...second],
  );
  assert.deepEqual(kept, heard.slice(-500));
});

test("a throw in an embedder's tool names the embedder's file and line", async (t) => {
  const project = makeProject(
    t,
    {
      "node_modules/lib/index.js": 'exports.fail = () => { throw new Error("deep"); };',
      "own (1).mjs": `import lib from "lib";
        export const direct = () => { throw new RangeError("no"); };
        export const inPackage = async () => { await 0; lib.fail(); };`,
    },
    "my 프로젝트 (x)",
  );
  const out = await embed(
    project,
    `for (const [name, run] of Object.entries(await import("./own (1).mjs"))) {
      host.registry.registerTool(defineTool({ name, description: "", run }));
      out.push(textOf(await host.callTool(name)), textOf(await host.callTool(name, 1)));
    }`,
  );
  assert.match(out[0], /^TOOL_FAILED: own \(1\).mjs:2:\d+: RangeError: no$/);
  assert.match(out[1], /^INVALID_ARGUMENTS: Invalid arguments/);
  assert.match(out[2], /^TOOL_FAILED: own \(1\).mjs:3:\d+: deep$/);
});
