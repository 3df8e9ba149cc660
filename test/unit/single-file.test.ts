import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { Inputs } from "../../src/config/inputs.ts";
import { bundlePlugin } from "../../src/loader/bundle.ts";
import { originalLocation, withInlineMap } from "../../src/loader/source-map.ts";
import { makeProject, plugin, tool } from "../support/project.ts";

const marked = (body) => plugin(`${body}\nexport const mark = "mark";`);
const decorated = (name) => marked(`@mcpTool({ name: "${name}" }) export class Tool { execute() {} }`);

const SOUND = {
  "plugins/plain.ts": marked(tool("plain", "() => 1")),
  "plugins/도구 #1%20.ts": marked("export default defineTool({});"),
  "plugins/folder/index.ts": marked("export default [];"),
  "plugins/windows.mts": `\uFEFF${marked("enum Side { Left }\nexport { Side };").replaceAll("\n", "\r\n")}`,
  "plugins/module.mjs": marked('import { sep } from "node:path"; await sep;'),
  "plugins/meta.ts": marked("export const url = import.meta.url;"),
  "plugins/deno.ts": marked("export const version = Deno.version;"),
  "plugins/decorated-a.ts": decorated("a"),
  "plugins/decorated-b.ts": decorated("b"),
  "plugins/package/package.json": { type: "commonjs", sideEffects: false },
  "plugins/package/index.ts": marked("console.log(1);"),
};

const COMPANY = {
  "sound files": {},
  "sound files and a tsconfig.json": { "tsconfig.json": { compilerOptions: { verbatimModuleSyntax: true } } },
  "a CommonJS file": { "plugins/script.js": 'exports.mark = "mark";' },
  "a file that is broken": { "plugins/broken.ts": "const = 1;" },
  "a file that gets a warning": { "plugins/warned.ts": marked("export default { a: 1, a: 2 };") },
  "a file that imports another": { "plugins/hidden.ts": marked('import /* hidden */ "./module.mjs";') },
  "a file that imports an empty one": {
    "plugins/hidden.ts": marked('import /* hidden */ "./empty.ts";'),
    "plugins/empty.ts": "",
  },
  "a file named like a pattern": { "plugins/[a] {b,c}.ts": marked("") },
};

for (const [company, extra] of Object.entries(COMPANY)) {
  test(`a plugin that is built together with ${company} comes out as it does alone`, async (t) => {
    const files = { ...SOUND, ...extra };
    const { root, path } = makeProject(t, files);
    const provided = { toolbay: "file:///api.mjs", valibot: "file:///valibot.mjs" };
    const build = async (file) => {
      const inputs = new Inputs();
      const request = { id: file, entry: path(file), projectRoot: root, provided, inputs };
      const { sourceMap, ...bundle } = await bundlePlugin(request).catch((error) => error.fault);
      const mark = sourceMap && [1, bundle.code.lastIndexOf('"mark"') + 1];
      const place = mark && originalLocation(root, { ...bundle, sourceMap }, mark);
      return { sourceMap, outcome: { ...bundle, place, inputs: inputs.found() } };
    };
    const entries = Object.keys(files).filter((file) => !file.endsWith(".json"));
    const together = await Promise.all(entries.map(build));
    for (const [index, file] of entries.entries())
      assert.deepEqual(together[index].outcome, (await build(file)).outcome);
    assert.equal(together[1].outcome.place.file, "plugins/도구 #1%20.ts");
    // A batch that fails is built file by file. Only the spelling in its source maps shows that it did not.
    if (company.startsWith("sound files"))
      assert.notEqual(together[1].sourceMap, (await build(entries[1])).sourceMap);
  });
}

async function buildOne(t, source, { root, path, write } = makeProject(t)) {
  write("a.ts", source);
  write("api.mjs", 'export const a = "provided";');
  const provided = { toolbay: pathToFileURL(path("api.mjs")).href };
  const request = { id: "a", entry: path("a.ts"), projectRoot: root, provided, inputs: new Inputs() };
  const bundle = await bundlePlugin(request);
  write("bundle.mjs", bundle.code);
  return { root, bundle, url: pathToFileURL(path("bundle.mjs")).href };
}

/** Sources that the quick route could get wrong, and what each exports as `value`. */
const AWKWARD = {
  "an import in a string": [`export const value = 'import{a}from"toolbay";';`, 'import{a}from"toolbay";'],
  "an import further down": ['export const value = a;\nimport { a } from "toolbay";', "provided"],
  "a re-export": ['export { a as value } from "toolbay";', "provided"],
  "a dynamic import": ['export const { a: value } = await import("toolbay");', "provided"],
  "a require under another name": [
    'const load = require; export const value = load("node:path").posix.sep;',
    "/",
  ],
  "a using declaration": ["export let value = 0; { using a = { [Symbol.dispose]: () => value++ }; }", 1],
};

for (const [what, [source, value]] of Object.entries(AWKWARD)) {
  test(`a single file with ${what} keeps its meaning`, async (t) => {
    assert.equal((await import((await buildOne(t, source)).url)).value, value);
  });
}

test("each place keeps its column, though the imports before it have grown into URLs", async (t) => {
  const source =
    'import { a } from "toolbay"; import { a as b } from "toolbay"; export default [a, b, "mark"];';
  const { root, bundle } = await buildOne(t, source);
  const inline = Buffer.from(withInlineMap(root, bundle).split("base64,")[1], "base64");
  for (const text of ["import", '"mark"']) {
    const column = bundle.code.lastIndexOf(text);
    assert.equal(originalLocation(root, bundle, [1, column + 1]).column, source.lastIndexOf(text) + 1);
    const forDebugger = originalPositionFor(new TraceMap(`${inline}`), { line: 1, column });
    assert.equal(forDebugger.column, source.lastIndexOf(text));
  }
});

test("a single file gets the errors and warnings that the full build gives", async (t) => {
  await assert.rejects(buildOne(t, "const a = 1; export const set = () => { a = 2; };"), /constant/);
  const { bundle } = await buildOne(t, "export const load = (name) => import(name);");
  assert.match(bundle.warnings.join(), /computed path/);
});

test("comments and layout change no hash, whichever route they send a file by", async (t) => {
  const source =
    'import { a } from "toolbay";\nimport { type Stats } from "node:fs";\nlet count = 0;\nconst unused = 1;\nexport const value = () => [a, ++count];';
  const project = makeProject(t, { "tsconfig.json": { compilerOptions: { verbatimModuleSyntax: true } } });
  const hashOf = async (text) => (await buildOne(t, text, project)).bundle.hash;
  const hash = await hashOf(source);
  const comments = ["first-class", "works on Deno", "require(name)", 'import b from "./b.ts"'];
  const saves = [
    ...comments.map((comment) => `// ${comment}\n${source}`),
    source.replaceAll("\n", " "),
    source.replace(" from ", "\nfrom /* here */ "),
  ];
  for (const save of saves) assert.equal(await hashOf(save), hash, save);
});

test("syntax that Node 20 lacks and esbuild cannot lower is refused with its place", async (t) => {
  for (const statement of [
    'import source a from "node:path";',
    'import defer * as a from "node:path";',
    'const a = await import.defer("node:path");',
  ]) {
    await assert.rejects(
      buildOne(t, `export { a };\n${statement}`),
      ({ fault }) => fault.location.line === 2,
    );
  }
});
