import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { getHeapSnapshot } from "node:v8";
import { Inputs } from "../../src/config/inputs.ts";
import { bundlePlugin } from "../../src/loader/bundle.ts";
import { originalLocation } from "../../src/loader/source-map.ts";
import { link } from "../../src/plugin-process/link.ts";
import { positionOf } from "../../src/plugin-process/thrown.ts";
import { makeProject } from "../support/project.ts";

const OTHER_FILES = {
  "effect.ts": "globalThis.ran = true;",
  "node_modules/counter/package.json": { type: "module", main: "index.js" },
  "node_modules/counter/index.js": "export let count = 0; export const add = () => count++;",
};

/** As in every plugin, whose import of toolbay does this, there is room for the function's head. */
const ROOM = 'export { AsyncLocalStorage } from "node:async_hooks";';

async function build(t, source, room = ROOM) {
  const { root, path, write } = makeProject(t, { ...OTHER_FILES, "a.ts": room + source });
  const request = { id: "a", entry: path("a.ts"), projectRoot: root, provided: {}, inputs: new Inputs() };
  const bundle = await bundlePlugin(request);
  write("bundle.mjs", bundle.code);
  return { root, bundle, url: pathToFileURL(path("bundle.mjs")).href };
}

const LINKED = {
  "a dynamic import": 'export default await import("node:os");',
  "an import in code that it makes": `const { constructor } = async () => {};
    export default [await eval('import("node:os")'), await constructor('return import("node:os")')()];`,
  "named imports": 'import { sep, join as as } from "node:path"; export const a = as("x", sep);',
  "a namespace": 'import * as path from "node:path"; export const all = Object.keys(path);',
  "a default import": 'import path, { sep as $ } from "node:path"; export default [path.sep, $];',
  "a default and a namespace": 'import a, * as b from "node:os"; export const same = a === b.default;',
  "a re-export": 'export { sep as separator, default } from "node:path";',
  "exports with awkward names": "const a = 1; export { a as __proto__, a as as, a as return, a as Z };",
  "top-level await": "export const a = await (Promise.resolve(1)), b = await [2];",
  "strict mode": "export const a = (function () { return typeof this; })();",
  "no arguments of its own": "export const a = typeof arguments;",
  "what looks like an HTML comment": "let a = 2, b = 1; export const c = [a-- > b, a < !--b];",
  "statements inside a string": 'export default `import{a}from"node:os";export{a};\n`;',
};

for (const [what, source] of Object.entries(LINKED)) {
  test(`a bundle with ${what} exports as a function what it does as a module`, async (t) => {
    const { bundle, url } = await build(t, source);
    const run = await link(bundle.code);
    assert.deepEqual(Object.entries(await run()), Object.entries(await import(url)));
  });
}

const LEFT = {
  "a package, whose exports may change": 'import { add, count } from "counter"; add(); export default count;',
  "node:module, which can change Node's exports": 'export { syncBuiltinESMExports } from "node:module";',
  "an import further down": 'import "./effect.ts"; export { EOL } from "node:os";',
  "an export of everything": 'export * from "node:os"; export default 1;',
  "an export named by a string": 'const a = 1; export { a as "b,c" };',
  "a name that its module lacks": 'import { nothing } from "node:os"; export default nothing;',
  "a module that does not exist": 'import { a } from "node:nothing"; export default a;',
  "an invalid regular expression": "export default /(?<a>.)(?<a>.)/;",
};

for (const [what, source] of Object.entries(LEFT)) {
  test(`a bundle with ${what} is left to the module loader, unrun`, async (t) => {
    assert.equal(await link((await build(t, source)).bundle.code), undefined);
    assert.equal(globalThis.ran, undefined);
  });
}

test("a bundle whose imports leave no room is left to the module loader", async (t) => {
  assert.equal(await link((await build(t, "export default 1;", "")).bundle.code), undefined);
});

test("a linked bundle's variables outlive a collection, though no closure names them", async (t) => {
  const { bundle } = await build(t, "const held = { n: 1 }; export const weak = new WeakRef(held);");
  const { weak } = await (await link(bundle.code))();
  // A weak reference holds on until the turn ends, and taking a snapshot collects.
  await nextTurn();
  getHeapSnapshot().destroy();
  assert.deepEqual(weak.deref(), { n: 1 });
});

test("a linked bundle's stack leads to the author's line and column", async (t) => {
  const errors = "export const first = new Error();\nexport const text = `\n`, second = new Error();";
  const { root, bundle } = await build(t, `import { sep } from "node:path"; export { sep };\n${errors}`);
  const { first, second } = await (await link(bundle.code))();
  assert.deepEqual(
    [first, second].map((error) => originalLocation(root, bundle, positionOf(error))),
    [
      { file: "a.ts", line: 2, column: 22 },
      { file: "a.ts", line: 4, column: 13 },
    ],
  );
});
