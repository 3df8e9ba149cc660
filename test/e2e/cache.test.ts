import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli, connect } from "../support/toolbay.ts";

const call = async (project, name, env = {}) =>
  (await cli(project, ["call", name], { env: { ...project.env, ...env } })).stdout.trim();

const TWO = { "plugins/a.ts": answering("a", "one"), "plugins/b.ts": answering("b", "two") };

test("a second start needs no bundler, and the cache ignores itself in git", async (t) => {
  const project = makeProject(t, TWO);
  const broken = { ESBUILD_BINARY_PATH: "/bin/false" };
  assert.equal(await call(project, "a", broken), "");
  assert.equal(await call(project, "a"), "one");
  assert.equal(await call(project, "b", broken), "two");
  assert.equal(project.read(".toolbay/.gitignore"), "*\n");
});

test("the cache never outlives an edit, a setting or damage", async (t) => {
  const project = makeProject(t, {
    ...TWO,
    "plugins/_h.ts": 'export default "old"',
    "plugins/c.ts": plugin(
      `import h from "./_h.ts";${tool("c", "(_, ctx) => h + (ctx.options.suffix ?? '')")}`,
    ),
  });
  assert.equal(await call(project, "c"), "old");
  project.write("plugins/_h.ts", 'export default "new"');
  assert.equal(await call(project, "c"), "new");
  project.configure({ plugins: { c: { options: { suffix: "!" } }, b: { enabled: false } } });
  assert.deepEqual([await call(project, "c"), await call(project, "b")], ["new!", ""]);
  const whole = project.read(".toolbay/cache/a");
  for (const damaged of [whole.slice(0, 200), whole.replace("one", "lie"), ""]) {
    project.write(".toolbay/cache/a", damaged);
    assert.equal(await call(project, "a"), "one");
  }
});

test("definitions that depend on more than the files are corrected after a start from the cache", async (t) => {
  const project = makeProject(t, {
    ...TWO,
    "name.txt": "before",
    "plugins/c.ts": plugin(`import fs from "node:fs";
      export default defineTool({ name: fs.readFileSync("name.txt", "utf8"), description: "", run: () => 1 });`),
  });
  assert.match((await cli(project, ["list"])).stdout, /^before/m);
  project.write("name.txt", "between");
  assert.match((await cli(project, ["list"])).stdout, /^between/m);
  project.write("name.txt", "after");
  const bay = await connect(project);
  await bay.log.line(/Added after/);
  assert.deepEqual(await bay.names(), ["a", "after", "b"]);
});

test("a version from the cache is a last good version too", async (t) => {
  const project = makeProject(t, TWO);
  await call(project, "b");
  const bay = await connect(project);
  project.write("plugins/a.ts", "const = 1;");
  assert.match(await bay.ok("a"), /^one\n.*stale/);
});

test("a project where nothing can be written works without a cache", async (t) => {
  // A file in the folder's place stops root too, as permissions would not.
  const project = makeProject(t, {
    ...TWO,
    ".toolbay": "",
    "plugins/c.ts": plugin(tool("huge", '() => "x".repeat(9e6)')),
  });
  assert.equal(await call(project, "a"), "one");
  const path = /all of it is in (.*)/.exec(await call(project, "huge", { TMPDIR: project.home }))[1];
  assert.ok(path.startsWith(project.home) && existsSync(path));
});
