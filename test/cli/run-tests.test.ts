import assert from "node:assert/strict";
import { test } from "node:test";
import { makeProject } from "../support/project.ts";
import { cli, DENO, REPO } from "../support/toolbay.ts";
import { ONE_PASSED, shell } from "./support.ts";

const testing = (name, body = "") =>
  `import assert from "node:assert";\nimport { test } from "node:test";\ntest("${name}", (): void => {\n${body}\n});\n`;

test("runs the tests in the plugin folders, but not a disabled plugin's", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.json": { plugins: { off: { enabled: false } } },
    "plugins/a.test.ts": testing("first"),
    "plugins/b/deep/b_test.ts": testing("second"),
    "plugins/b/node_modules/x.test.js": "throw new Error()",
    "plugins/off.test.ts": testing("third"),
  });
  const { stdout, stderr, code } = await cli(project, ["test"]);
  assert.equal(code, 0);
  assert.match(stdout, /first.*second/s);
  assert.doesNotMatch(stdout, /third/);
  assert.match(stderr, /Skipped plugins\/off\.test\.ts/);
  assert.match((await cli(project, ["test", "plugins/off.test.ts"])).stdout, /third/);
});

test("a failure gives 1 and the author's line, and --filter leaves it out", async (t) => {
  const project = makeProject(t, {
    "plugins/a.test.ts": testing("good"),
    "plugins/b.test.ts": testing("bad", "assert.equal(1, 2);"),
  });
  const { stdout, code } = await cli(project, ["test"]);
  assert.equal(code, 1);
  assert.match(stdout, /plugins\/b\.test\.ts:4:/);
  assert.equal((await cli(project, ["test", "--filter", "^go+d"])).code, 0);
});

test("no tests, a missing file, a plugin and a syntax error never pass", async (t) => {
  const project = makeProject(t, { "plugins/a.ts": "", "other/a.test.ts": "const = 1" });
  for (const [words, expected, message] of [
    [[], 2, /no tests/],
    [["gone.test.ts"], 2, /does not exist/],
    [["plugins/a.ts"], 2, /is not a test/],
    [["other"], 1, /BUILD_FAILED: other\/a\.test\.ts:1:7/],
  ]) {
    const { stderr, code } = await cli(project, ["test", ...words]);
    assert.equal(code, expected);
    assert.match(stderr, message);
  }
});

test("a test that uses Deno's API runs on Deno", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.json": { denoPath: DENO },
    "plugins/a.test.ts": 'Deno.test("on Deno", () => {});',
  });
  assert.match((await cli(project, ["test"])).stdout, /on Deno \.\.\. ok/);
});

test("run by Deno, built or from source, plugins load under node:test and under Deno.test", async (t) => {
  const project = makeProject(t, {
    "plugins/own.test.ts": `import { loadPlugin } from "toolbay/testing";
      Deno.test("own", async () => {
        await using plugin = await loadPlugin(new URL("./hi.ts", import.meta.url));
        await plugin.text("hi", { name: "Ada" });
      });`,
  });
  await cli(project, ["new", "hi"]);
  for (const [script, file] of [
    ["dist/cli.js", "hi"],
    ["dist/cli.js", "own"],
    ["src/cli/main.ts", "hi"],
  ]) {
    const { output } = await shell(
      project,
      `"${DENO}" run -A "${REPO}${script}" test plugins/${file}.test.ts`,
    );
    assert.match(output, ONE_PASSED);
  }
});
