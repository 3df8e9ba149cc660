import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { declareEditorTools } from "../../src/cli/scaffold/editor-types.ts";
import { makeProject, plugin, tool } from "../support/project.ts";
import { cli, DENO } from "../support/toolbay.ts";
import { shell, startUnity, tsc } from "./support.ts";

const GENERATED = "plugins/editor-tools.d.ts";

const open = {
  name: "scene open",
  description: "Opens a scene",
  inputSchema: {
    type: "object",
    properties: { path: { type: "string" }, mode: { type: "string", enum: ["Single", "Additive"] } },
    required: ["path"],
  },
  run: () => null,
};

/** Type-checks calls, a line each, and gives those that are errors. Any other error fails the test. */
async function rejected(project, calls, flags) {
  const head = 'import type { EditorApi } from "toolbay"; declare const editor: EditorApi;';
  project.write("plugins/_calls.ts", [head, ...calls.map((call) => `editor.call(${call});`)].join("\n"));
  const errors = (await tsc(project, flags)).output.split("\n").filter((line) => /^\S/.test(line));
  const lines = errors.map((error) => /^plugins\/_calls\.ts\((\d+)/.exec(error)?.[1] ?? assert.fail(error));
  return [...new Set(lines)].map((line) => calls[line - 2]);
}

test("with no node_modules, toolbay, valibot and Node all have their real types", async (t) => {
  const project = makeProject(t, {
    "plugins/a.ts": `import { readFileSync } from "node:fs";
      import { defineTool } from "toolbay";
      import { createHost } from "toolbay/host";
      import { loadPlugin } from "toolbay/testing";
      import * as v from "valibot";
      defineTool({ name: "a", description: "A", input: v.object({ n: v.number() }), run: ({ n }) => n.trim() });
      readFileSync(true);
      createHost({ watch: "no" });
      loadPlugin("a.ts", { editor: 1 });
      (await fetch("x")).nothing;`,
  });
  assert.equal((await cli(project, ["types"])).code, 0);
  const { output } = await tsc(project, "--skipLibCheck false");
  assert.deepEqual(
    output.match(/^\S+?\(\d+/gm),
    [6, 7, 8, 9, 10].map((line) => `plugins/a.ts(${line}`),
    output,
  );
  assert.equal(existsSync(project.path(GENERATED)), false);
  assert.doesNotMatch(project.read("tsconfig.json"), /"\/|\.\.\//);
});

test("only a Unity project is told to open Unity", async (t) => {
  assert.doesNotMatch((await cli(makeProject(t), ["types"])).stdout, /Unity/);
  const project = makeProject(t, { "Assets/a": "", "ProjectSettings/a": "" });
  assert.match((await cli(project, ["types"])).stdout, /Open that project in Unity/);
});

test("Deno's checker reads the same types, and keeps its own", async (t) => {
  const project = makeProject(t, {
    "deno.json": {},
    "plugins/_pid.ts": "export const pid: number = Deno.pid;",
  });
  await startUnity(project, { tools: [open] });
  await cli(project, ["new", "a"]);
  await cli(project, ["types"]);
  project.write("plugins/b.ts", plugin(tool("b", '(_, ctx) => ctx.editor.call("scene_opn")')));
  const { output } = await shell(project, `"${DENO}" check plugins`);
  assert.equal(output.match(/\[ERROR\]/g)?.length, 1, output);
  assert.match(output, /\[ERROR\].*"scene_opn"/);
});

test("a wrong editor tool name or parameter is an error, also once the editor has gone", async (t) => {
  const project = makeProject(t, { "config/toolbay.json": { disabledTools: ["scene_*"] } });
  const unity = await startUnity(project, { tools: [open] });
  const good = ['"scene_open", { path: "a" }', '"scene open", { path: "a", mode: "Single" }'];
  const bad = [
    '"scene_opn", { path: "a" }',
    '"scene_open"',
    '"scene_open", { path: 1 }',
    '"scene_open", { path: "a", mod: "Single" }',
    '"scene_open", { path: "a", mode: "single" }',
  ];
  assert.match((await cli(project, ["types"])).stdout, /Wrote plugins\/editor-tools\.d\.ts/);
  await unity.quit();
  assert.match((await cli(project, ["types"])).stdout, /editor-tools\.d\.ts stays as it is/);
  assert.deepEqual(await rejected(project, [...good, ...bad]), bad);
});

test("schemas of every shape become types, and the editor's text stays text", async (t) => {
  const project = makeProject(t);
  await cli(project, ["types"]);
  const awkward = '*/ injected: 1; /*\r\n// @ts-ignore\u2028*/ "also": 2; **// `${x}` \\';
  const object = (properties, more = {}) => ({ type: "object", properties, ...more });
  const schemas = {
    [awkward]: object({ [awkward]: { enum: [awkward], description: awkward } }),
    none: object({}, { additionalProperties: false }),
    free: object({}),
    map: object({ m: { type: "object", additionalProperties: { type: "integer" } } }),
    list: object({ l: { type: ["array", "null"], items: { anyOf: [{ type: "string" }, { const: 1 }] } } }),
    tree: object({ name: { type: "string" }, kids: { type: "array", items: { $ref: "#" } } }),
    ref: object(
      { at: { $ref: "#/$defs/v" } },
      { $defs: { v: object({ x: { type: "number" } }, { required: ["x"] }) } },
    ),
    either: { type: "object", oneOf: [object({ a: { type: "string" } }), object({ b: true })] },
    broken: object({ a: { $ref: "#/nowhere" }, b: { type: "odd" }, c: null, d: { $ref: "#/%" } }),
  };
  const tools = Object.entries(schemas).map(([name, inputSchema]) => ({
    editorName: name,
    groups: [],
    listing: { name, description: awkward, inputSchema },
  }));
  project.write(GENERATED, declareEditorTools(tools));

  const text = JSON.stringify(awkward).replace("\u2028", "\\u2028");
  const good = [
    `${text}, { ${text}: ${text} }`,
    '"none"',
    '"free", { any: 1 }',
    '"map", { m: { k: 1 } }',
    '"list", { l: ["a", 1] }',
    '"list", { l: null }',
    '"tree", { kids: [{ name: "a", kids: [] }] }',
    '"ref", { at: { x: 1 } }',
    '"either", { b: [] }',
    '"broken", { a: 1, b: 2, c: 3, d: 4 }',
  ];
  const bad = [
    '"injected"',
    '"also"',
    '"none", { a: 1 }',
    '"map", { m: { k: "1" } }',
    '"list", { l: [2] }',
    '"ref", { at: {} }',
    '"either", { c: 1 }',
  ];
  assert.deepEqual(await rejected(project, [...good, ...bad], "--skipLibCheck false"), bad);
});

test("the user's own tsconfig.json and declarations are left alone", async (t) => {
  const tsconfig = '// mine\n{ "compilerOptions": { "strict": true } }';
  const project = makeProject(t, { "tsconfig.json": tsconfig, [GENERATED]: "// mine" });
  await startUnity(project, { tools: [open] });
  const { stdout, stderr, code } = await cli(project, ["types"]);
  assert.equal(code, 2);
  assert.match(stderr, /was not generated by toolbay/);
  assert.equal(project.read(GENERATED), "// mine");
  assert.equal(project.read("tsconfig.json"), tsconfig);

  const advice = JSON.parse(stdout.slice(stdout.indexOf("{"), stdout.lastIndexOf("}") + 1));
  project.write("tsconfig.json", { compilerOptions: { strict: true, noEmit: true, ...advice } });
  assert.deepEqual(await rejected(project, ['"any"', "1"]), ["1"]);
});
