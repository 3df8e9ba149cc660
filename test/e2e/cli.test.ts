import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli } from "../support/toolbay.ts";

const FILES = {
  "plugins/a.ts": plugin(
    tool(
      "echo",
      "({ text }, ctx) => { ctx.log.info('heard'); return text; }",
      "input: v.object({ text: v.string() })",
    ) + tool("boom", '() => { throw new Error("no"); }'),
  ),
};

test("call prints the result alone on stdout, and its exit code tells what happened", async (t) => {
  const project = makeProject(t, FILES);
  const run = async (words, options) => {
    const { code, stdout, stderr } = await cli(project, ["call", ...words], options);
    return [code, stdout, stderr.split(":")[0]];
  };
  assert.deepEqual(await run(["echo", '{"text":"hi"}']), [0, "hi\n", "[a] heard\n"]);
  assert.equal(
    (await run(["echo", "-"], { input: JSON.stringify({ text: "x".repeat(1e6) }) }))[1].length,
    1e6 + 1,
  );
  assert.deepEqual(await run(["boom"]), [1, "", "TOOL_FAILED"]);
  assert.deepEqual(await run(["echo", "{}"]), [1, "", "INVALID_ARGUMENTS"]);
  assert.deepEqual(await run(["ecko"]), [2, "", "NOT_FOUND"]);
  assert.deepEqual(await run(["echo", "{text:1}"]), [2, "", "USAGE"]);
  assert.deepEqual(await run(["echo", "--project", "nowhere"]), [2, "", "USAGE"]);
  assert.equal(JSON.parse((await run(["boom", "--json"]))[1]).isError, true);
});

test("list finds the project from a subfolder, and reports a broken plugin on stderr", async (t) => {
  const project = makeProject(t, {
    ...FILES,
    "config/toolbay.json": {},
    "plugins/bad.ts": "const = 1",
    "deep/er/x": "",
  });
  const { code, stdout, stderr } = await cli(project, ["list", "--json"], { cwd: project.path("deep/er") });
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout).find(({ name }) => name === "echo").inputSchema.required, ["text"]);
  assert.match(stderr, /BUILD_FAILED: plugins\/bad.ts:1:7/);
  project.configure("[]");
  assert.equal((await cli(project, ["list"])).code, 1);
});

test("disable and enable keep comments, line ends and the byte order mark", async (t) => {
  const before =
    '\uFEFF// Ours\r\n{\r\n\t"disabledTools": [\r\n\t\t"one", // why one\r\n\t\t"two" /* why two */\r\n\t],\r\n\t"plugins": {\r\n\t\t"b": { "timeoutMs": 5 } // why b\r\n\t}\r\n}\r\n';
  const project = makeProject(t, {
    ...FILES,
    "plugins/b.ts": answering("b", 1),
    "config/toolbay.json": before,
  });
  for (const words of [
    ["disable", "a"],
    ["enable", "--tool", "one"],
    ["disable", "--tool", "three"],
    ["disable", "--group", "g"],
  ]) {
    assert.equal((await cli(project, words)).code, 0);
  }
  const after = project.read("config/toolbay.json");
  assert.ok(after.startsWith("\uFEFF// Ours\r\n"));
  for (const kept of [/\/\/ why one/, /"two",? \/\* why two \*\//, /\} \/\/ why b/])
    assert.match(after, kept);
  assert.doesNotMatch(after, /[^\r]\n|"one"/);
  assert.doesNotMatch((await cli(project, ["list"])).stdout, /echo/);
  await cli(project, ["enable", "a"]);
  assert.match((await cli(project, ["list"])).stdout, /echo/);
});

test("enable edits the file that decides, and says when a pattern still disables", async (t) => {
  const project = makeProject(t, FILES);
  assert.match((await cli(project, ["disable", "a", "--local"])).stdout, /toolbay.local.json/);
  assert.match((await cli(project, ["enable", "a"])).stdout, /toolbay.local.json/);
  assert.equal(existsSync(project.path("config/toolbay.json")), false);
  await cli(project, ["disable", "--tool", "ec*"]);
  const still = await cli(project, ["enable", "--tool", "echo"]);
  assert.deepEqual([still.code, /still disabled, by "ec\*"/.test(still.stderr)], [1, true]);
  assert.match((await cli(project, ["disable", "aa"])).stderr, /Did you mean "a"/);

  project.configure("{ broken");
  assert.equal((await cli(project, ["disable", "a"])).code, 1);
  assert.equal(project.read("config/toolbay.json"), "{ broken");
});

test("disable refuses what would spoil the config or has two meanings", async (t) => {
  const project = makeProject(t, FILES);
  for (const words of [
    ["--tool", ""],
    ["--group", ""],
    ["--tool", "--group", "echo"],
  ]) {
    assert.equal((await cli(project, ["disable", ...words])).code, 2, words.join(" "));
  }
  assert.equal(existsSync(project.path("config")), false);
});

test("a file where a folder should be gets a message", async (t) => {
  const project = makeProject(t, { ...FILES, config: "" });
  for (const [words, message] of [
    [["disable", "a"], /^\w+: Cannot write to config/],
    [["init", "--project", "config"], /^\w+: Cannot write to config/],
    [["list", "--project", "config/below"], /^USAGE: The project folder .* does not exist/],
  ]) {
    assert.match((await cli(project, words)).stderr, message);
  }
});
