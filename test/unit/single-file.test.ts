import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Inputs } from "../../src/config/inputs.ts";
import { bundlePlugin } from "../../src/loader/bundle.ts";
import { originalLocation } from "../../src/loader/source-map.ts";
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
      const place = mark && originalLocation(root, { sourceMap }, mark);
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

/** Sources that the quick routes could get wrong, and what each exports as `value`. */
const AWKWARD = {
  "an import in a template": [
    'export const value = `\nimport { a } from "toolbay";\n`;',
    '\nimport { a } from "toolbay";\n',
  ],
  "imports in a string": [
    `export const value = 'import a from "toolbay"; import b from \\'valibot\\''\n`,
    `import a from "toolbay"; import b from 'valibot'`,
  ],
  "an import in a comment": ['/*\nimport { a } from "toolbay";\n*/\nexport const value = 1;', 1],
  "an import further down": ['export const value = a;\nimport { a } from "toolbay";', "provided"],
  "an import in single quotes": ["import { a } from 'toolbay'\r\nexport const value = a", "provided"],
  "an import before a comment": ['import { a } from "toolbay"; // Why\nexport const value = a;', "provided"],
  "a re-export": ['export { a as value } from "toolbay";', "provided"],
  "a dynamic import": ['export const { a: value } = await import("toolbay");', "provided"],
  "a computed require": ['export const value = require(["node", "path"].join(":")).posix.sep;', "/"],
  "a using declaration": ["export let value = 0; { using a = { [Symbol.dispose]: () => value++ }; }", 1],
};

async function buildOne(t, source) {
  const { root, path, write } = makeProject(t, {
    "a.ts": source,
    "it's.mjs": 'export const a = "provided";',
  });
  const provided = { toolbay: pathToFileURL(path("it's.mjs")).href };
  const request = { id: "a", entry: path("a.ts"), projectRoot: root, provided, inputs: new Inputs() };
  const bundle = await bundlePlugin(request);
  write("bundle.mjs", bundle.code);
  return { root, bundle, url: pathToFileURL(path("bundle.mjs")).href };
}

for (const [what, [source, value]] of Object.entries(AWKWARD)) {
  test(`a single file with ${what} keeps its meaning`, async (t) => {
    assert.equal((await import((await buildOne(t, source)).url)).value, value);
  });
}

test("code on the line of an import keeps its column", async (t) => {
  const source = 'import { a } from "toolbay"; export const value = [a, "mark"];';
  const { root, bundle } = await buildOne(t, source);
  assert.deepEqual(originalLocation(root, bundle, [1, bundle.code.indexOf('"mark"') + 1]), {
    file: "a.ts",
    line: 1,
    column: source.indexOf('"mark"') + 1,
  });
});

test("a single file gets the errors and warnings that only a bundler gives", async (t) => {
  await assert.rejects(buildOne(t, "const a = 1; export const set = () => { a = 2; };"), /constant/);
  const { bundle } = await buildOne(t, "export const load = (name) => import(name);");
  assert.match(bundle.warnings.join(), /computed path/);
});
