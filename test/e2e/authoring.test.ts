/** Everyday ways of writing a plugin, and everyday mistakes. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { plugin, tool } from "../support/project.ts";
import { REPO, start } from "../support/toolbay.ts";

test("an import of a name that its module lacks is found by its line", async (t) => {
  const bay = await start(t, {
    "node_modules/modern/package.json": { type: "module" },
    "node_modules/modern/index.js": "export const yes = 1;",
    "plugins/a/index.ts": plugin(
      `import { sep } from "node:path"; import "./b.ts";${tool("a", "() => sep")}`,
    ),
  });
  for (const line of [
    'import { sep, x } from "node:path"; sep;',
    'import { yes, no as x } from "modern"; yes;',
    'import x from "modern";',
    'import { x } from "toolbay";',
  ]) {
    bay.write("plugins/a/b.ts", `console.log(1);\n\n${line}\nconsole.log(x);`);
    assert.match(await bay.fails("a"), /plugins\/a\/b.ts:3:\d+: .*does not provide an export/, line);
  }
});

test("a regular expression that does not compile is found by its line", async (t) => {
  const bay = await start(t, { "plugins/a.ts": plugin(tool("a", "() => 1")) });
  for (const pattern of ["/(도/g", "/[z-a]/", "/a**/u"]) {
    bay.write("plugins/a.ts", plugin(`\n\n${tool("a", `() => ${pattern}.test("")`)}`));
    assert.match(
      await bay.ok("a"),
      /^1\n.*stale.*\n.*plugins\/a.ts:4:\d+: .*Invalid regular expression/,
      pattern,
    );
  }
});

test("a failure with no stack of the author's points at its tool, and an aggregate shows its members", async (t) => {
  const bay = await start(t, {
    "plugins/a/index.ts": 'export * from "./tools.ts";',
    "plugins/a/tools.ts": plugin(`import { readFile } from "node:fs/promises";
      ${tool("read", '() => readFile("nothing")')}
      ${tool("text", '() => { throw "plain"; }')}
      ${tool("any", '() => Promise.any([Promise.reject(new Error("inner"))])')}`),
  });
  assert.match(await bay.fails("read"), /plugins\/a\/tools.ts:3:\d+: ENOENT/);
  assert.match(await bay.fails("text"), /plugins\/a\/tools.ts:4:\d+: plain/);
  assert.match(await bay.fails("any"), /AggregateError.*\nCaused by: inner/);
});

test("an object that JSON would empty is refused, and other instances pass", async (t) => {
  const lost = {
    Error: 'new Error("why")',
    RegExp: "/a/",
    Response: 'new Response("a")',
    ArrayBuffer: "new ArrayBuffer(1)",
    Float32Array: "new Float32Array(1)",
    Iterator: "new Map([[1, 2]]).keys()",
  };
  const tools = Object.entries(lost).map(([kind, code]) => tool(`a${kind}`, `() => ({ at: ${code} })`));
  const kept = '() => [new (class {})(), new Date(0), new URL("a:b"), Object.create(null)]';
  const bay = await start(t, { "plugins/a.ts": plugin(tools.join("") + tool("kept", kept)) });
  for (const kind of Object.keys(lost))
    assert.match(await bay.fails(`a${kind}`), new RegExp(`${kind} at "at" has no JSON form`));
  assert.deepEqual(await bay.json("kept"), [{}, "1970-01-01T00:00:00.000Z", "a:b", {}]);
});

test("what z.toJSONSchema gives is a JSON Schema, and a validator in its place is not", async (t) => {
  const bay = await start(t, {});
  bay.link("node_modules/zod", `${REPO}node_modules/zod`, "junction");
  const write = (from, extra) =>
    bay.write(
      "plugins/a.ts",
      plugin(`import * as z from "${from}"; const input = z.object({ n: z.number() });
        ${tool("a", "({ n }) => n", extra)}`),
    );
  for (const schema of ["input", "v.object({})"]) {
    write("zod", `inputSchema: ${schema}`);
    assert.match(await bay.fails("a", { n: 1 }), /"inputSchema" must be a JSON Schema/);
  }
  write("zod", "inputSchema: z.toJSONSchema(input)");
  assert.equal(await bay.ok("a", { n: 1 }), "1");
  write("zod/mini", "input, inputSchema: z.toJSONSchema(input)");
  assert.equal(await bay.ok("a", { n: 2 }), "2");
  assert.match(await bay.fails("a", { n: {} }), /- n: /);
});

test("fresh: a manifest or a shared tsconfig that redirects an import counts as an input", async (t) => {
  const bay = await start(t, {
    "tsconfig.json": { extends: "shared/base.json" },
    "shared/one.ts": "export default 1;",
    "shared/two.ts": "export default 2;",
    "plugins/a.ts": plugin(`import own from "#own"; import b from "shared"; import c from "@alias";
      ${tool("a", "() => [own, b, c]")}`),
  });
  bay.link("node_modules/shared", bay.path("shared"), "junction");
  const redirects = [
    (file) => bay.write("package.json", { imports: { "#own": `./shared/${file}` } }),
    (file) => bay.write("shared/package.json", { exports: { ".": `./${file}`, "./*": "./*" } }),
    (file) => bay.write("shared/base.json", { compilerOptions: { paths: { "@alias": [`./${file}`] } } }),
  ];
  for (const redirect of redirects) redirect("one.ts");
  const expected = [1, 1, 1];
  assert.deepEqual(await bay.json("a"), expected);
  for (const [index, redirect] of redirects.entries()) {
    redirect("two.ts");
    expected[index] = 2;
    assert.deepEqual(await bay.json("a"), expected);
  }
});

test("import.meta.resolve and require.resolve find packages and the file's neighbours", async (t) => {
  const urls = '["lib", "./b.txt", "fs", "node:fs"].map((to) => import.meta.resolve(to))';
  const bay = await start(t, {
    "node_modules/lib/index.js": "",
    "plugins/b.txt": "",
    "plugins/a.ts": plugin(tool("urls", `() => ${urls}`)),
    "plugins/b.ts": plugin(tool("paths", '() => [require.resolve("lib"), require.resolve("./b.txt")]')),
  });
  const paths = [bay.path("node_modules/lib/index.js"), bay.path("plugins/b.txt")];
  assert.deepEqual(await bay.json("paths"), paths);
  assert.deepEqual(await bay.json("urls"), [
    ...paths.map((path) => pathToFileURL(path).href),
    "node:fs",
    "node:fs",
  ]);
});

test("classes keep the names that their author gave them", async (t) => {
  const bay = await start(t, {
    "plugins/_other.ts": "export class Missing {}",
    "plugins/a.ts": plugin(`class Refused extends Error {
        constructor() { super("no"); Object.setPrototypeOf(this, Refused.prototype); this.name = new.target.name; }
      }
      ${tool("a", "() => { throw new Refused(); }")}`),
    "plugins/b.ts": plugin(`import { Missing as Other } from "./_other.ts"; class Missing {}
      ${tool("b", "() => [Missing.name, Other.name]")}`),
  });
  assert.match(await bay.fails("a"), /plugins\/a.ts:5:\d+: Refused: no/);
  assert.deepEqual(await bay.json("b"), ["Missing", "Missing"]);
});

test("a schema under another framework's key is refused, not ignored", async (t) => {
  const bay = await start(t, { "plugins/a.ts": plugin(tool("a", "() => 1", "parameters: v.object({})")) });
  assert.match(await bay.fails("a"), /plugins\/a.ts:2:\d+: .*"parameters" would be ignored/);
});

test("a broken tsconfig.json is named, and not the import that it fails to map", async (t) => {
  const bay = await start(t, {
    "tsconfig.json": '{\n"compilerOptions": { "strict": true "paths": { "@x": ["./x.ts"] } } }',
    "x.ts": "export default 1;",
    "plugins/a.ts": plugin(`import x from "@x";${tool("a", "() => x")}`),
  });
  assert.match(await bay.fails("a"), /tsconfig.json:2:\d+: /);
});
