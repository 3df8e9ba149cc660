import assert from "node:assert/strict";
import { statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SAVE_GRACE_MS } from "../../src/config/inputs.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { connect, HOST, start } from "../support/toolbay.ts";
import { eventually } from "../support/wait.ts";

const counting = (name, imports = "", value = '""') =>
  plugin(`${imports}\nlet calls = 0;\n${tool(name, `() => ${value} + ":" + ++calls`)}`);

test("fresh: the call after a save runs the new code, even at the same size and time", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", "v00") });
  const { atime, mtime } = statSync(bay.path("plugins/a.ts"));
  for (let round = 10; round < 40; round++) {
    bay.write("plugins/a.ts", answering("a", `v${round}`));
    utimesSync(bay.path("plugins/a.ts"), atime, mtime);
    assert.equal(await bay.ok("a"), `v${round}`);
  }
});

test("fresh: lists and unknown names see adds, renames and deletes at once", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 1) });
  bay.write("plugins/b.ts", answering("b", 2));
  assert.equal(await bay.ok("b"), "2");
  bay.write("plugins/c/index.ts", answering("c", 3));
  assert.deepEqual(await bay.names(), ["a", "b", "c"]);
  bay.rename("plugins/a.ts", "plugins/z.ts");
  assert.equal(await bay.ok("a"), "1");
  assert.deepEqual((await bay.plugin("z")).tools, ["a"]);
  bay.remove("plugins/b.ts");
  assert.match(await bay.fails("b"), /Unknown tool/);
  bay.remove("plugins/c");
  assert.deepEqual(await bay.names(), ["a"]);
});

test("the watcher announces changes with no call, and only when the list reads differently", async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 1) });
  bay.write("plugins/a.ts", answering("a", 2));
  await bay.log.line(/Refreshed a/);
  bay.write("plugins/b.ts", plugin(tool("b1", "() => 1") + tool("b2", "() => 2")));
  await bay.log.line(/Added b2/);
  await bay.listChanges.until((seen) => seen.length >= 1);
  bay.remove("plugins/b.ts");
  await bay.listChanges.until((seen) => seen.length >= 2);
  assert.deepEqual(await bay.names(), ["a"]);
  assert.equal(bay.listChanges.items.length, 2);
});

test("the watcher follows folders that are made, deleted and made again", async (t) => {
  const bay = await start(t);
  await bay.log.line(/warn: The plugin folder plugins does not exist/);
  for (const name of ["first", "second"]) {
    bay.write(`plugins/${name}/index.ts`, plugin(`import x from "./lib/x.ts";${tool(name, "() => x")}`));
    bay.write(`plugins/${name}/lib/x.ts`, "export default 1");
    await bay.log.line(new RegExp(`Added ${name}`));
    bay.write(`plugins/${name}/lib/x.ts`, "export default 2");
    await bay.log.line(new RegExp(`Refreshed ${name}`));
    bay.remove("plugins");
    await bay.log.line(new RegExp(`Removed ${name}`));
  }
});

test("a helper at any depth or outside the folder reloads its dependants alone", async (t) => {
  const bay = await start(t, {
    "lib/deep.ts": 'export const word = "old";',
    "plugins/_near.ts": 'export { word } from "../lib/deep.js";',
    "plugins/user.ts": counting("user", 'import { word } from "./_near";', "word"),
    "plugins/loner.ts": counting("loner"),
  });
  assert.deepEqual([await bay.ok("user"), await bay.ok("loner")], ["old:1", ":1"]);
  bay.write("lib/deep.ts", 'export const word = "new";');
  await bay.log.line(/Refreshed user/);
  assert.deepEqual([await bay.ok("user"), await bay.ok("loner")], ["new:1", ":2"]);
});

test("a save that leaves the bundle unchanged restarts nothing, but errors follow the new lines", async (t) => {
  const source = `${counting("a")}${tool("boom", '() => { throw new Error("x"); }')}`;
  const bay = await start(t, { "plugins/a.ts": source });
  assert.equal(await bay.ok("a"), ":1");
  bay.write("plugins/a.ts", `// A comment\n\n${source}`);
  assert.equal(await bay.ok("a"), ":2");
  assert.match(await bay.fails("boom"), /plugins\/a.ts:7:/);
  assert.ok(!bay.log.items.some((line) => line.includes("Refreshed")));
});

test("tsconfig paths, their base config and files that come to shadow an import all count as inputs", async (t) => {
  const paths = (dir) => ({ compilerOptions: { paths: { "@lib/*": [`./${dir}/*`] } } });
  const bay = await start(t, {
    "tsconfig.json": '// comment\n{ "extends": "./base", }',
    "base.json": paths("one"),
    "one/x.js": 'export default "one"',
    "two/x.js": 'export default "two"',
    "plugins/_h.js": 'export default "js"',
    "plugins/a.ts": plugin(`import x from "@lib/x"; import h from "./_h";${tool("a", '() => x + " " + h')}`),
  });
  assert.equal(await bay.ok("a"), "one js");
  bay.write("base.json", paths("two"));
  assert.equal(await bay.ok("a"), "two js");
  bay.write("plugins/_h.ts", 'export default "ts"');
  assert.equal(await bay.ok("a"), "two ts");
  bay.write("two/x.ts", 'export default "typed"');
  assert.equal(await bay.ok("a"), "typed ts");
});

test("packages: CommonJS and modules, installed late and upgraded", async (t) => {
  const imports =
    'import { sep, late } from "old-style"; import whole from "old-style"; import modern from "modern";';
  const bay = await start(t, {
    "package.json": {},
    "plugins/a.ts": plugin(imports + tool("a", "() => [sep, late, whole.sep, modern]")),
    "node_modules/old-style/package.json": { name: "old-style", main: "main.js" },
    "node_modules/old-style/main.js":
      'const name = "path"; module.exports = Object.assign({ sep: require(name).posix.sep }, { late: 1 });',
  });
  assert.match(await bay.fails("a"), /plugins\/a.ts:2:\d+: Could not resolve "modern"\nInstall the package/);
  const install = (version) => {
    bay.write("node_modules/modern/package.json", {
      version,
      type: "module",
      exports: { import: "./main.js" },
    });
    bay.write("node_modules/modern/main.js", 'export { default } from "./inner.js";');
    bay.write("node_modules/modern/inner.js", `export default "${version}";`);
  };
  install("1.0.0");
  assert.deepEqual(await bay.json("a"), ["/", 1, "/", "1.0.0"]);
  install("2.0.0");
  assert.deepEqual(await bay.json("a"), ["/", 1, "/", "2.0.0"]);
});

for (const [name, type, preload] of [
  ["zod", "module", []],
  ["@large/modern", "module", ["@large/modern"]],
  ["classic", "commonjs", ["classic"]],
]) {
  test(`a spare imports ${name} ahead, but no other package, and is not used after an upgrade`, async (t) => {
    const source = (n) =>
      plugin(`import { z } from "${name}"; import "${name}-too";${tool("a", `() => z + " ${n}"`)}`);
    const packageOf = (name, version) => ({
      [`node_modules/${name}/package.json`]: { version, type },
      [`node_modules/${name}/index.js`]: `process.getBuiltinModule("fs").appendFileSync("node_modules/${name}/imports", ".");
        ${type === "module" ? "export const " : "exports."}z = "${version}";`,
    });
    const bay = await start(t, {
      "config/toolbay.json": { plugins: { a: { preload } } },
      ...packageOf(name, "4.0.0"),
      ...packageOf(`${name}-too`, "1.0.0"),
      "plugins/a.ts": source(1),
    });
    bay.write("plugins/a.ts", source(2));
    assert.equal(await bay.ok("a"), "4.0.0 2");
    // Two versions, and then two spares.
    await eventually(() => bay.read(`node_modules/${name}/imports`).length >= 4);
    assert.equal(bay.read(`node_modules/${name}-too/imports`), "..");
    for (const [file, contents] of Object.entries(packageOf(name, "4.1.0"))) bay.write(file, contents);
    assert.equal(await bay.ok("a"), "4.1.0 2");
    assert.deepEqual((await bay.plugin("a")).warnings ?? [], []);
  });
}

test("only a preload that the plugin does not import gets a warning", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { plugins: { a: { preload: ["zod/v4", "playwrite"] } } },
    "node_modules/zod/v4.js": "",
    "plugins/a.ts": plugin(`import "zod/v4";${tool("a", "() => 1")}`),
  });
  assert.match((await bay.plugin("a")).warnings.join(), /^"preload" in the config names playwrite, [^"]*$/);
});

test("a plugin of one file is built like any other", async (t) => {
  const fields = "class A { unset?: number }";
  const bay = await start(t, {
    "tsconfig.json": { compilerOptions: { useDefineForClassFields: false } },
    "plugins/도구 #1%20.ts": plugin(
      `${fields}\n${tool("keys", "() => Object.keys(new A())")}\n${tool("boom", "() => null.x")}`,
    ),
    "plugins/b.ts": plugin(`import /* hidden */ "./_h.ts";${tool("b", "() => globalThis.seen")}`),
    "plugins/_h.ts": "globalThis.seen = true;",
  });
  assert.deepEqual([await bay.ok("keys"), await bay.ok("b")], ["[]", "true"]);
  assert.match(await bay.fails("boom"), /plugins\/도구 #1%20.ts:4:/);
});

test("import.meta is each file's own, and text, JSON and CommonJS files import", async (t) => {
  const bay = await start(
    t,
    {
      "plugins/a/query.cs": '\uFEFFreturn "안녕";',
      "plugins/a/data.json": '\uFEFF{ "n": 1 }',
      "plugins/a/lib/old.cjs": 'module.exports = require("path").basename(__dirname);',
      "plugins/a/lib/where.ts": "#!/usr/bin/env node\r\nexport const where = import.meta.dirname;\r\n",
      "plugins/a/index.ts": `\uFEFF${plugin(`import { readFileSync } from "fs"; import query from "./query.cs";
        import data from "./data.json" with { type: "json" }; import old from "./lib/old.cjs"; import { where } from "./lib/where.ts";
        ${tool("a", '() => [query, readFileSync(new URL("./query.cs", import.meta.url)).length, data.n, old, where, import.meta.main]')}
        ${tool("boom", "() => null.x")}`)}`,
    },
    "my 프로젝트 #1, 100%",
  );
  assert.deepEqual(await bay.json("a"), ['return "안녕";', 19, 1, "lib", bay.path("plugins/a/lib"), false]);
  bay.rename("plugins/a", "plugins/도구 a%20");
  assert.match(await bay.fails("boom"), /plugins\/도구 a%20\/index.ts:5:/);
});

test("a computed import gets a warning", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(tool("a", "({ file }) => import(file)")),
    "plugins/b.ts": plugin(tool("b", "({ name }) => import(`./_parts/${name}.ts`)")),
    "plugins/_parts/x.ts": "export {}",
  });
  for (const id of ["a", "b"]) assert.match((await bay.plugin(id)).warnings.join(), /computed path/);
});

test("a save seen half done, truncated or renamed away, never shows as a removal", async (t) => {
  const uses = (word) => plugin(`import { n } from "./_h.ts";${tool("a", `() => "${word}" + n`)}`);
  const bay = await start(t, { "plugins/a.ts": uses("first"), "plugins/_h.ts": "export const n = 1;" });
  const saves = [
    [() => bay.write("plugins/a.ts", ""), () => bay.write("plugins/a.ts", uses("second")), "second1"],
    [
      () => bay.rename("plugins/a.ts", "plugins/a.ts~"),
      () => bay.write("plugins/a.ts", uses("third")),
      "third1",
    ],
    [() => bay.write("plugins/_h.ts", ""), () => bay.write("plugins/_h.ts", "export const n = 2;"), "third2"],
  ];
  for (const [begin, finish, answer] of saves) {
    const began = Date.now();
    begin();
    const during = bay.ok("a");
    // By its answer the host has taken up the call before it, and has seen the save half done.
    await bay.client.ping();
    finish();
    if (Date.now() - began >= SAVE_GRACE_MS)
      return t.skip("This process stalled, so its save really was empty");
    assert.equal(await during, answer);
  }
  assert.deepEqual(
    bay.log.items.filter((line) => /Removed|error/.test(line)),
    [],
  );
});

test("a branch switch that rewrites 200 files reaches clients as a few notifications", async (t) => {
  const ids = Array.from({ length: 200 }, (_, index) => `p${index}`);
  const bay = await start(
    t,
    Object.fromEntries(ids.map((id) => [`plugins/${id}.ts`, answering(`${id}_old`, id)])),
  );
  for (const id of ids) bay.write(`plugins/${id}.ts`, answering(`${id}_new`, id));
  await bay.log.until((lines) => lines.filter((line) => /Added \w+_new/.test(line)).length === 200);
  await bay.listChanges.until((seen) => seen.length > 0);
  assert.deepEqual(await bay.names(), ids.map((id) => `${id}_new`).sort());
  assert.ok(bay.listChanges.items.length <= 10, `${bay.listChanges.items.length} notifications`);
});

test("a linked plugin takes its imports from where it really is", async (t) => {
  const project = makeProject(t);
  writeFileSync(join(project.home, "real.ts"), plugin(`import x from "./x.ts";${tool("a", "() => x")}`));
  writeFileSync(join(project.home, "x.ts"), "export default 1");
  project.link("plugins/a.ts", join(project.home, "real.ts"));
  project.link("plugins/dangling.ts", join(project.home, "nowhere.ts"));
  const bay = await connect(project);
  assert.equal(await bay.ok("a"), "1");
  writeFileSync(join(project.home, "x.ts"), "export default 2");
  await bay.log.line(/Refreshed a/);
});

test("on Node, a plugin that imports only what is provided does without the module loader", async (t) => {
  const source = `import { sep } from "node:path";
    const isLinked = /at eval /.test(new Error().stack);
    ${tool("a", "() => [isLinked, v.is(v.string(), sep)]")}`;
  const bay = await start(t, { "plugins/a.ts": plugin(source) });
  assert.deepEqual(await bay.json("a"), [HOST === "node", true]);
});
