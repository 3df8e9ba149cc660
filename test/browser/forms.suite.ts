import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { BridgeSimulator } from "../../src/testing/simulators/bridge.ts";
import { runDev, startDev } from "../dev/support.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { REPO } from "../support/toolbay.ts";
import { openPage } from "./support.ts";

const FILE = "plugins/echo.ts";
const echo = (input, imports = "") => plugin(imports + tool("echo", "(args) => args", `input: ${input}`));

const SAME_SHAPE = {
  valibot: echo(`v.object({
    name: v.string(), note: v.optional(v.string()), count: v.optional(v.pipe(v.number(), v.integer()), 3),
    mode: v.optional(v.picklist(["a", "b"]), "a"), size: v.union([v.literal(1), v.literal(2)]),
    on: v.optional(v.boolean(), true), parent: v.nullable(v.string()), tags: v.optional(v.array(v.string())),
    at: v.optional(v.object({ x: v.number(), y: v.optional(v.number()) })),
    steps: v.array(v.object({ wait: v.number() })), extra: v.optional(v.record(v.string(), v.number())),
  })`),
  Zod: echo(
    `z.object({
    name: z.string(), note: z.string().optional(), count: z.int().default(3),
    mode: z.enum(["a", "b"]).default("a"), size: z.union([z.literal(1), z.literal(2)]),
    on: z.boolean().default(true), parent: z.string().nullable(), tags: z.array(z.string()).optional(),
    at: z.object({ x: z.number(), y: z.number().optional() }).optional(),
    steps: z.array(z.object({ wait: z.number() })), extra: z.record(z.string(), z.number()).optional(),
  })`,
    'import { z } from "zod";',
  ),
};

for (const [library, source] of Object.entries(SAME_SHAPE)) {
  test(`a form from ${library} sends what was entered, and leaves out the rest`, async (t) => {
    const project = makeProject(t, { [FILE]: source });
    mkdirSync(project.path("node_modules"));
    symlinkSync(`${REPO}node_modules/zod`, project.path("node_modules/zod"), "junction");
    const { box, button, choose, run, result } = await openPage(t, await runDev(project, ["--http=0"]));
    assert.equal(await box("count").getAttribute("placeholder"), "3");
    await box("name").fill("42");
    await choose("size", "2");
    await button("parent is null").click();
    const least = { name: "42", size: 2, parent: null, steps: [] };
    assert.deepEqual(await run(), least);
    await result.getByText('"count": 3').first().waitFor();

    await box("count").fill("0");
    await choose("mode", "b");
    await choose("on", "false");
    for (const [index, tag] of ["x", "y", "z"].entries()) {
      await button("Add to tags").click();
      await box(`tags.${index}`).fill(tag);
    }
    await button("Remove tags.1").click();
    await box("at.x").fill("-1.5");
    await button("Add to steps").click();
    await box("steps.0.wait").fill("1e3");
    await box("extra").fill('{ "k": 1 }');
    const more = {
      count: 0,
      mode: "b",
      on: false,
      tags: ["x", "z"],
      steps: [{ wait: 1000 }],
      extra: { k: 1 },
    };
    assert.deepEqual(await run(), { ...least, ...more, at: { x: -1.5 } });
    await result.getByText("OK", { exact: true }).waitFor();

    await box("at.x").fill("");
    assert.deepEqual(await run(), { ...least, ...more });
  });
}

test("a form for one of the editor's tools reaches the editor, even if clients do not list it", async (t) => {
  const project = makeProject(t, { "config/toolbay.json": { editor: { expose: [] } } });
  const properties = {
    Action: { type: "string", enum: ["Import", "Create", "Modify", "Delete", "Duplicate"] },
    Properties: { type: "object" },
    PageSize: { type: "integer", default: 50 },
    GeneratePreview: { type: "boolean" },
    Id: { type: ["integer", "null"] },
    Target: { anyOf: [{ type: "string" }, { type: "integer" }] },
    constructor: { type: "string" },
  };
  const inputSchema = { type: "object", properties, required: ["Action", "GeneratePreview"] };
  const unity = new BridgeSimulator({
    projectPath: project.root,
    statusDir: project.env.UNITY_MCP_STATUS_DIR,
    tools: [{ name: "Unity_ManageAsset", inputSchema, run: () => ({ success: true }) }],
  });
  project.defer(() => unity.quit());
  await unity.start();
  const { page, link, box, choose, run } = await openPage(t, await runDev(project, ["--http=0"]));
  await page.getByText("Editor ready").waitFor();
  await link("Unity_ManageAsset").click();
  await page.getByRole("combobox", { name: "Action" }).selectOption({ label: "Modify" });
  await box("Properties").fill('{"mass":2}');
  await box("Id").fill("7");
  await box("Target").fill('"Player"');
  await choose("GeneratePreview", "false");
  await run();
  const args = { Action: "Modify", Properties: { mass: 2 }, GeneratePreview: false, Id: 7, Target: "Player" };
  assert.deepEqual(unity.executions, [{ name: "Unity_ManageAsset", args }]);
});

test("what cannot be read is named, and is not sent", async (t) => {
  const dev = await startDev(t, { [FILE]: echo("v.object({ n: v.pipe(v.number(), v.integer()) })") });
  const { page, box, choose, run, activity } = await openPage(t, dev);
  const refused = async (name, text, message) => {
    await box(name).fill(text);
    await page.getByText(message).waitFor();
    await page.getByRole("button", { name: /^Run/ }).click();
  };
  await refused("n", "ten", "Not a number");
  await refused("n", "1.5", "Not a whole number");
  await refused("n", "9007199254740993", "would be rounded");
  await choose("View of the arguments", "JSON");
  await refused("Arguments as JSON", "[1]", "have to be a JSON object");
  await refused("Arguments as JSON", '{"n":9007199254740993}', "would be rounded");
  await box("Arguments as JSON").fill('{"n":1,"other":"9007199254740993"}');
  assert.deepEqual(await run(), { n: 1, other: "9007199254740993" });
  await activity.getByText("Called").waitFor();
  assert.equal(await activity.getByText(/^(Called|Failed)$/).count(), 1);

  await choose("View of the arguments", "Form");
  assert.equal(await box("n").inputValue(), "1");
  await page.getByText("kept but not sent: other").waitFor();
});

test("what was typed outlasts a new schema, a removal and a look at another tool", async (t) => {
  const before = echo("v.object({ a: v.string(), b: v.string() })");
  const dev = await startDev(t, { [FILE]: before, "plugins/other.ts": answering("other", "1") });
  const { page, box, link, run } = await openPage(t, dev);
  await box("b").fill("kept");
  await box("a").fill("12");
  dev.write(FILE, echo("v.object({ first: v.optional(v.string()), a: v.number() })"));
  await box("first").waitFor();
  await page.keyboard.type("3");
  assert.deepEqual(await run(), { a: 123 }, "the focus stayed too");

  dev.write(FILE, echo("v.strictObject({})"));
  await page.getByText("names no arguments").waitFor();
  assert.deepEqual(await run(), {});
  dev.remove(FILE);
  await page.getByText("No tool has this name now").waitFor();
  await link("other").click();
  dev.write(FILE, before);
  await link("echo").click();
  await box("b").waitFor();
  assert.deepEqual(await run(), { a: "123", b: "kept" });
});
