import assert from "node:assert/strict";
import { test } from "node:test";
import { answering, plugin, tool } from "../support/project.ts";
import { start, textOf } from "../support/toolbay.ts";

const named = (name) =>
  plugin(`\n\nexport default defineTool({ name: "${name}", description: "", run: () => 1 });`);

const BROKEN_SAVES = {
  "a syntax error": [plugin("\nconst 한글 = ;"), /BUILD_FAILED: plugins\/a.ts:3:12: Unexpected ";"/],
  "a missing import": [plugin('\nimport "./gone.ts";'), /plugins\/a.ts:3:8: Could not resolve ".\/gone.ts"/],
  "a name that toolbay lacks": [
    'import { defineTol } from "toolbay"; defineTol();',
    /plugins\/a.ts.*defineTol/,
  ],
  "a top-level throw": [
    plugin('\nthrow new RangeError("no");'),
    /LOAD_FAILED: plugins\/a.ts:3:7: RangeError: no/,
  ],
  "a top-level exit": [plugin("process.exit(3);"), /plugins\/a.ts: .*exited with code 3/],
  "a bad name": [
    named("has space"),
    /INVALID_DEFINITION: plugins\/a.ts:4:\d+: The tool "has space".*a letter/,
  ],
  "a long name": [named("a".repeat(47)), /plugins\/a.ts:4:.*at most 46/],
  "a reserved name": [named("toolbay_call"), /plugins\/a.ts:4:.*reserved/],
  "a duplicate name": [
    named("a") + tool("a", "() => 2"),
    /plugins\/a.ts:\d+:\d+: .*defines the tool a twice/,
  ],
  "a schema in the wrong field": [plugin(tool("a", "() => 1", 'input: { type: "object" }')), /"inputSchema"/],
  "a failing setup": [
    plugin('export default definePlugin({ setup() {\nthrow new Error("no port"); } });'),
    /SETUP_FAILED: plugins\/a.ts:3:7: no port/,
  ],
  "a file that is not UTF-8": [Buffer.from("\uFEFFexport {}", "utf16le"), /plugins\/a.ts.*not UTF-8/],
};

test("last good: a broken save leaves the old version serving, and each result says so", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", "good") });
  for (const [what, [source, cause]] of Object.entries(BROKEN_SAVES)) {
    await t.test(what, async () => {
      bay.write("plugins/a.ts", source);
      const { content, isError } = await bay.call("a");
      assert.deepEqual([content.length, content[0].text, isError], [2, "good", undefined]);
      assert.match(content[1].text, /previous, last good version/);
      assert.match(content[1].text, cause);
      assert.equal((await bay.plugin("a")).state, "stale");
    });
  }
  bay.write("plugins/a.ts", answering("a", "mended"));
  assert.equal(await bay.ok("a"), "mended");
});

test("a top-level hang is found by its line, and holds up no other plugin", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": answering("a", "good"),
    "plugins/b.ts": answering("b", "fine"),
  });
  await bay.ok("a");
  await bay.ok("b");
  bay.configure({ loadTimeoutMs: 1500 });
  for (const hang of ["while (true) {}", "await new Promise(() => {});"]) {
    bay.write("plugins/a.ts", plugin(`const before = Date.now();\n${hang}\n${tool("a", "() => before")}`));
    const waiting = bay.ok("a");
    assert.equal(await Promise.race([waiting, bay.ok("b")]), "fine");
    assert.match(await waiting, /^good\n.*\nTIMED_OUT: plugins\/a.ts:3:1: .*top-level code did not finish/);
  }
});

test("the latest save wins over one that still hangs", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000 },
    "plugins/a.ts": answering("a", 1),
  });
  bay.write("plugins/a.ts", plugin('console.log("stuck"); while (true) {}'));
  const waiting = bay.ok("a");
  await bay.log.line(/stuck/);
  assert.deepEqual(await bay.names(), ["a"]);
  bay.write("plugins/a.ts", answering("a", 2));
  assert.equal(await waiting, "2");
});

test("the notice comes by every route, and as an error where structured content would hide it", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(
      tool("a", '() => "good"') + tool("typed", "() => ({ n: 7 })", "output: v.object({ n: v.number() })"),
    ),
    "plugins/b.ts": plugin(
      tool("passes", '(_, ctx) => ctx.callTool("a")') +
        tool("hides", 'async (_, ctx) => (await ctx.callTool("a")).content[0].text'),
    ),
  });
  await bay.tools();
  bay.write("plugins/a.ts", "const = 1;");
  const direct = await bay.ok("a");
  assert.match(direct, /^good\n.*stale.*\nBUILD_FAILED: plugins\/a.ts:1:7/);
  assert.equal(await bay.ok("toolbay_call", { name: "a" }), direct);
  assert.equal(await bay.ok("passes"), direct);
  assert.equal(await bay.ok("hides"), direct);

  const typed = await bay.call("typed");
  assert.deepEqual([typed.isError, typed.structuredContent], [true, undefined]);
  assert.match(textOf(typed), /did run.*returned: \{"n":7\}\n.*stale.*\nBUILD_FAILED/);
});

test("a plugin that failed is tried again when what it lacked appears", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(`import x from "../lib/x.ts";${tool("a", "() => x")}`),
    "plugins/b.ts": plugin(
      `import fs from "node:fs"; const x = fs.readFileSync("data.txt", "utf8");${tool("b", "() => x")}`,
    ),
  });
  bay.write("lib/x.ts", 'export default "found"');
  bay.write("data.txt", "read");
  assert.deepEqual([await bay.ok("a"), await bay.ok("b")], ["found", "read"]);
});

test("an agent writes a plugin, reads why it failed, mends it and calls it, with no second list", async (t) => {
  const bay = await start(t);
  const input = "input: v.object({ n: v.number() })";
  bay.write("plugins/double.ts", plugin(tool("double", "({ n }) => n *", input)));
  assert.match((await bay.plugin("double")).error, /plugins\/double.ts:2:\d+: Unexpected ","/);
  assert.match(await bay.fails("toolbay_call", { name: "double" }), /"double" failed to load: BUILD_FAILED/);
  bay.write("plugins/double.ts", plugin(tool("double", "({ n }) => n * 2", input)));
  const { tools } = await bay.json("toolbay_find", { query: "doub" });
  assert.deepEqual(
    tools.map(({ name, inputSchema }) => [name, inputSchema.required]),
    [["double", ["n"]]],
  );
  assert.equal(await bay.ok("toolbay_call", { name: "double", arguments: { n: 21 } }), "42");
  const fixed = (await bay.client.listTools()).tools.find(({ name }) => name === "toolbay_call");
  assert.equal(fixed.annotations.destructiveHint, true);
});
