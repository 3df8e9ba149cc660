import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { answering, makeProject } from "../support/project.ts";
import { cli } from "../support/toolbay.ts";
import { ONE_PASSED, printed, shell, tsc } from "./support.ts";

for (const style of ["typed", "schema", "class", "runtime"]) {
  test(`a new ${style} plugin answers, passes its test and type-checks, by the printed commands`, async (t) => {
    const project = makeProject(t, {}, "내 Unity project");
    const { stdout, code } = await cli(project, ["new", "my-tool_2", "--style", style]);
    assert.equal(code, 0);

    assert.equal((await shell(project, printed(stdout, "Call it"))).stdout, "Hello, Ada!\n");
    const tested = await shell(project, printed(stdout, "Test it"));
    assert.equal(tested.code, 0, tested.output);
    assert.match(tested.output, ONE_PASSED);
    await shell(project, printed(stdout, "Completion"));
    assert.deepEqual(await tsc(project), { code: 0, stdout: "", output: "" });
    assert.equal(existsSync(project.path("node_modules")), false);
  });
}

test("the printed commands work from outside the project, and say when the plugin is off", async (t) => {
  const project = makeProject(
    t,
    { "config/toolbay.json": { pluginDirs: ["~/mine", "tools"], enableByDefault: false } },
    "it's here",
  );
  const outside = { cwd: project.home };
  const { stdout } = await cli(project, ["new", "far", "--project", project.root], outside);
  assert.deepEqual(readdirSync(project.path("tools")), ["far.test.ts", "far.ts"]);
  assert.match((await shell(project, printed(stdout, "Test it"), outside)).output, ONE_PASSED);
  await shell(project, printed(stdout, "Enable it"), outside);
  assert.equal((await shell(project, printed(stdout, "Call it"), outside)).stdout, "Hello, Ada!\n");
});

for (const existing of ["taken.ts", "Taken.js", "taken/index.ts", "taken.test.ts"]) {
  test(`beside ${existing}, nothing is written`, async (t) => {
    const project = makeProject(t, { [`plugins/${existing}`]: answering("mine", "mine") });
    const { stderr, code } = await cli(project, ["new", "taken"]);
    assert.equal(code, 2);
    assert.ok(stderr.includes(`plugins/${existing} already exists`), stderr);
    assert.equal(readdirSync(project.path("plugins")).length, 1);
    assert.equal(project.read(`plugins/${existing}`), answering("mine", "mine"));
  });
}

test("a name or style that would not work is refused", async (t) => {
  const project = makeProject(t);
  const names = ["../up", "a.ts", 'a"b', "_x", "toolbay_x", "smoke_test", "index", "x".repeat(47)];
  for (const words of [...names.map((name) => [name]), ["fine", "--style", "odd"]]) {
    assert.equal((await cli(project, ["new", ...words])).code, 2, words.join(" "));
  }
  assert.deepEqual(readdirSync(project.root), []);
});

test("a file in the plugin folder's place gets a message", async (t) => {
  const { stderr, code } = await cli(makeProject(t, { plugins: "" }), ["new", "x"]);
  assert.equal(code, 1);
  assert.match(stderr, /^\w+: Cannot write to plugins/);
});
