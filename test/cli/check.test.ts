import assert from "node:assert/strict";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli } from "../support/toolbay.ts";

async function check(project, ...words) {
  const { stdout, code } = await cli(project, ["check", "--json", ...words]);
  return { ...JSON.parse(stdout), code };
}

test("passes with warnings, and never runs a disabled plugin", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.json": { plugins: { off: { enabled: false } } },
    "plugins/a.ts": answering("a", "A"),
    "plugins/helper.ts": "export const x = 1;",
    "plugins/off.ts": "throw new Error('ran')",
  });
  const { stdout, code } = await cli(project, ["check"]);
  assert.equal(code, 0);
  assert.match(stdout, /^warning: plugins\/helper\.ts: It exports no definition/);
  assert.match(stdout, /2 plugins loaded, with 1 tool; 1 disabled\. 0 errors, 1 warning\.\n$/);
});

for (const [expected, file, text] of [
  ["BUILD_FAILED", "plugins/b.ts", "const = 1"],
  ["LOAD_FAILED", "plugins/b.ts", "throw new Error('no')"],
  [
    "SETUP_FAILED",
    "plugins/b.ts",
    plugin("export default definePlugin({ setup() { throw new Error('no'); } });"),
  ],
  ["NAME_CLASH", "plugins/b.ts", answering("a", "B")],
  [
    "SCHEMA_NOT_PORTABLE",
    "plugins/b.ts",
    plugin(tool("b", "() => 1", 'inputSchema: { type: "object", properties: { x: { $ref: "#/no" } } }')),
  ],
  ["CONFIG_INVALID", "config/toolbay.json", '{ "pluginDir": [] }'],
]) {
  test(`fails for ${expected}, also on a second run`, async (t) => {
    const project = makeProject(t, { "plugins/a.ts": answering("a", "A"), [file]: text });
    const { ok, errors, code } = await check(project);
    assert.deepEqual(
      [ok, code, errors.map((error) => [error.code, error.location.file])],
      [false, 1, [[expected, file]]],
    );
    const again = await cli(project, ["check"]);
    assert.equal(again.code, 1);
    assert.ok(again.stdout.includes(`error: ${expected}: ${file}`), again.stdout);
  });
}

test("a plugin that the cache knows is still loaded", async (t) => {
  const project = makeProject(t, {
    "data.txt": "",
    "plugins/a.ts": `import { readFileSync } from "node:fs"; readFileSync("data.txt");\n${answering("a", "A")}`,
  });
  assert.equal((await check(project)).code, 0);
  project.remove("data.txt");
  assert.equal((await check(project)).errors[0]?.code, "LOAD_FAILED");
});

test("warns of what each client would drop or cut", async (t) => {
  const many =
    'export const many = Array.from({ length: 126 }, (_, n) => defineTool({ name: "t" + n, description: "T", run() {} }));';
  const odd = `export const odd = defineTool({ name: "odd", description: "한".repeat(700), run() {},
    input: v.object({ any: v.unknown(), map: v.record(v.string(), v.number()) }) });`;
  const project = makeProject(t, { "plugins/a.ts": plugin(many + odd) });
  for (const [client, ...expected] of [
    ["claude", /^Claude Code cuts .* odd has 2100 bytes/, /"any" of odd as a string/],
    ["cursor", /80 tools .* lists 130/],
    ["vscode", /128 tools .* lists 130/],
    ["codex"],
    ["gemini", /skip the tool .* "any" of odd/, /"additionalProperties".* odd takes/],
  ]) {
    const { warnings, code } = await check(project, "--client", client);
    assert.deepEqual([code, warnings.length], [0, expected.length], warnings.join("\n"));
    for (const [index, pattern] of expected.entries()) assert.match(warnings[index], pattern);
  }

  assert.deepEqual((await check(project)).warnings, []);
  await cli(project, ["init", "--client", "vscode"]);
  assert.match((await check(project)).warnings.join(), /^VS Code/);
  assert.equal((await cli(project, ["check", "--client", "emacs"])).code, 2);
});

test("every command's help has an example", async (t) => {
  const project = makeProject(t);
  const listing = (await cli(project, ["--help"])).stdout.split("Commands:")[1];
  const names = listing.match(/(?<=^ {2})\w+/gm).filter((name) => name !== "help");
  assert.ok(names.includes("doctor"));
  for (const name of names) {
    assert.match((await cli(project, [name, "--help"])).stdout, new RegExp(`Example:\\n  toolbay ${name}`));
  }
});
