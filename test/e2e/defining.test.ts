import assert from "node:assert/strict";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { connect, REPO, start, textOf } from "../support/toolbay.ts";

test("a valibot input gives the schema, and its defaults are applied", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(`export default defineTool({
      name: "paint", title: "Paint", description: "Paints", annotations: { readOnlyHint: true },
      input: v.object({
        what: v.pipe(v.string(), v.description("The target")),
        colour: v.optional(v.picklist(["red", "blue"]), "red"),
      }),
      run: (args) => args,
    });`),
  });
  const [listing] = await bay.tools();
  assert.equal(listing.title, "Paint");
  assert.deepEqual(listing.annotations, { readOnlyHint: true });
  assert.deepEqual(listing.inputSchema, {
    type: "object",
    properties: {
      what: { type: "string", description: "The target" },
      colour: { type: "string", enum: ["red", "blue"], default: "red" },
    },
    required: ["what"],
  });
  assert.deepEqual(await bay.json("paint", { what: "wall" }), { what: "wall", colour: "red" });
});

test("valibot actions that JSON Schema cannot say are still enforced", async (t) => {
  const input = `v.objectAsync({
    word: v.pipe(v.string(), v.trim(), v.check((s) => s !== "no", "Not that"), v.transform((s) => s.length), v.description("A word")),
    when: v.optional(v.date()),
    late: v.optionalAsync(v.pipeAsync(v.string(), v.checkAsync(async () => false, "Too late"))),
  })`;
  const bay = await start(t, {
    "plugins/a.ts": plugin(tool("size", "({ word }) => word", `input: ${input}`)),
  });
  assert.deepEqual((await bay.tools())[0].inputSchema.properties.word, {
    type: "string",
    description: "A word",
  });
  assert.equal(await bay.ok("size", { word: " four " }), "4");
  assert.match(await bay.fails("size", { word: "no", late: "x" }), /word: Not that\n- late: Too late/);
});

test("hand-written schemas check the arguments and the result", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(`export const raw = defineTool({
      name: "raw", description: "",
      inputSchema: Object.freeze({
        type: "object", required: ["n"], additionalProperties: false,
        properties: { n: { type: "integer" }, top: { type: "integer", default: 10 }, "a/b": { type: "array", items: { type: "string" } } },
      }),
      outputSchema: { type: "object", properties: { sum: { type: "integer", minimum: 0 } }, required: ["sum"] },
      run: ({ n, top }) => ({ sum: n + top }),
    });`),
  });
  await bay.tools();
  const result = await bay.call("raw", { n: 1 });
  assert.deepEqual(result.structuredContent, { sum: 11 });
  assert.equal(textOf(result), '{"sum":11}');

  const [, ...lines] = (await bay.fails("raw", { "a/b": ["x", null], extra: 1 })).split("\n");
  assert.deepEqual(
    lines.slice(0, -1).map((line) => line.split(":")[0]),
    ["- n", "- a/b.1", "- extra"],
  );
  assert.match(lines.at(-1), /current schema: .*"top":\{"type":"integer","default":10\}/);
  assert.match(await bay.fails("raw", { n: -20 }), /INVALID_RESULT.*\n- sum: /);
});

for (const experimentalDecorators of [false, true]) {
  test(`a class keeps state until a reload, with experimentalDecorators ${experimentalDecorators}`, async (t) => {
    const counter = (step) =>
      plugin(`@mcpTool({ name: "count", description: "", input: v.object({}) })
        export class Counter { #calls = 0; execute() { return (this.#calls += ${step}); } }`);
    const bay = await start(t, {
      "plugins/a.ts": counter(1),
      "tsconfig.json": { compilerOptions: { experimentalDecorators } },
    });
    assert.deepEqual([await bay.ok("count"), await bay.ok("count")], ["1", "2"]);
    bay.write("plugins/a.ts", counter(10));
    assert.equal(await bay.ok("count"), "10");
  });
}

test("the runtime API registers and unregisters at any time, but only a plugin's own tools", async (t) => {
  const bay = await start(t, {
    "plugins/other.ts": answering("other", "kept"),
    "plugins/a.ts": plugin(`export default definePlugin({ setup({ registry }) {
      const make = (name, run) => registry.registerTool(defineTool({ name, description: "", inputSchema: { type: "object" }, run }));
      make("add", ({ name, answer }) => make(name, () => answer));
      make("drop", ({ name }) => registry.unregisterTool(name));
      make("refresh", () => registry.refresh());
    } });`),
  });
  await bay.ok("add", { name: "late", answer: "one" });
  await bay.listChanges.until((seen) => seen.length === 1);
  assert.equal(await bay.ok("late"), "one");
  await bay.ok("add", { name: "late", answer: "two" });
  await bay.log.line(/Refreshed late/);
  assert.equal(await bay.ok("late"), "two");
  assert.match(await bay.fails("add", { name: "bad name" }), /INVALID_DEFINITION: plugins\/a.ts:3/);
  await bay.ok("refresh");
  await bay.log.line(/Refreshed add, drop, refresh, late/);
  assert.deepEqual(
    [await bay.ok("drop", { name: "other" }), await bay.ok("drop", { name: "late" })],
    ["false", "true"],
  );
  assert.deepEqual(await bay.names(), ["add", "drop", "other", "refresh"]);
});

test("a plugin hears of every plugin's changes", async (t) => {
  const bay = await start(t, {
    "plugins/ear.ts": plugin(`export default definePlugin({ setup(ctx) {
      ctx.registry.onToolsChanged(() => { throw new Error("a bad listener"); });
      ctx.registry.onToolsChanged((event) => ctx.log.info("heard", JSON.stringify(event)));
    } });`),
  });
  bay.write("plugins/a.ts", answering("a", 1));
  await bay.log.line(/heard \{"type":"Added","toolName":"a"\}/);
  bay.write("plugins/a.ts", answering("a", 2));
  await bay.log.line(/heard \{"type":"Refreshed","toolNames":\["a"\]\}/);
  bay.remove("plugins/a.ts");
  await bay.log.line(/heard \{"type":"Removed","toolName":"a"\}/);
  await bay.log.line(/a bad listener/);
});

test("Zod 4 schemas work for input and output", async (t) => {
  const project = makeProject(t, {
    "plugins/a.ts": plugin(`import { z } from "zod";
      export default defineTool({
        name: "zod", description: "",
        input: z.object({ n: z.number().describe("A count").default(2), at: z.date().optional() }),
        output: z.object({ twice: z.number() }),
        run: ({ n }) => ({ twice: n * 2 }),
      });`),
  });
  project.link("node_modules/zod", `${REPO}node_modules/zod`, "junction");
  const bay = await connect(project);
  const [{ inputSchema }] = await bay.tools();
  assert.deepEqual(inputSchema.properties.n, { type: "number", description: "A count", default: 2 });
  assert.deepEqual((await bay.call("zod", {})).structuredContent, { twice: 4 });
  assert.match(await bay.fails("zod", { n: "many" }), /- n: .*expected number/);
});

test("every export that is a definition, or an array of them, is registered once", async (t) => {
  const bay = await start(t, {
    "plugins/a.mjs": plugin(`${tool("one", "() => 1")}
      export const notATool = { name: "x" };
      export default [one, defineTool({ name: "two", description: "", run: () => 2 })];`),
    "plugins/b/index.ts": answering("three", 3),
    ...Object.fromEntries(
      ["_h.ts", ".h.ts", "a.test.ts", "a_test.ts", "t.d.ts", "b/inner.ts", "_c/index.ts"].map((file) => [
        `plugins/${file}`,
        answering("never", 0),
      ]),
    ),
  });
  assert.deepEqual(await bay.names(), ["one", "three", "two"]);
});

test("results: text, JSON, nothing, and mixed content", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(
      [
        tool("data", "() => ({ content: [1] })"),
        tool("nothing", "() => {}"),
        tool("mixed", '() => content("see", image(new Uint8Array([1, 2, 3])), { n: 1 })'),
        tool("thrower", '() => { throw new Error("outer", { cause: new TypeError("inner") }); }'),
      ].join("\n"),
    ),
  });
  assert.deepEqual(await bay.call("data"), { content: [{ type: "text", text: '{"content":[1]}' }] });
  assert.deepEqual(await bay.call("nothing"), { content: [] });
  assert.deepEqual((await bay.call("mixed")).content, [
    { type: "text", text: "see" },
    { type: "image", data: "AQID", mimeType: "image/png" },
    { type: "text", text: '{"n":1}' },
  ]);
  assert.match(
    await bay.fails("thrower"),
    /^TOOL_FAILED: plugins\/a.ts:5:\d+: outer\nCaused by: TypeError: inner$/,
  );
});

test("an unknown tool gets near matches", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("list_scenes", 1) });
  assert.match(await bay.fails("list_scens"), /Unknown tool "list_scens"\nDid you mean "list_scenes"\?/);
});

test("of two plugins that claim one name the lower id wins, and the other takes over", async (t) => {
  const bay = await start(t, { "plugins/b.ts": answering("same", "from b") });
  assert.equal(await bay.ok("same"), "from b");
  bay.write("plugins/a.ts", answering("same", "from a"));
  await bay.log.line(/NAME_CLASH.*plugins\/a.ts:2:\d+ and plugins\/b.ts:2:\d+/);
  assert.equal(await bay.ok("same"), "from a");
  bay.remove("plugins/a.ts");
  assert.equal(await bay.ok("same"), "from b");
  assert.deepEqual((await bay.json("toolbay_status")).problems, []);
});
