import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { formatFault } from "../../src/api/fault.ts";
import { configJsonSchema } from "../../src/config/json-schema.ts";
import { readConfig } from "../../src/config/read.ts";
import { makeProject } from "../support/project.ts";
import { REPO } from "../support/toolbay.ts";

test("config/toolbay.schema.json is what `npm run schema` generates, and this project's config is valid", () => {
  assert.equal(readFileSync(`${REPO}config/toolbay.schema.json`, "utf8"), configJsonSchema());
  assert.equal(readConfig(REPO).plugins["find-todos"].timeoutMs, 20_000);
});

test("objects merge key by key and lists replace", (t) => {
  const { root } = makeProject(t, {
    "config/toolbay.json": { disabledTools: ["a"], plugins: { p: { options: { x: 1, y: 1 } } } },
    "config/toolbay.local.json": { disabledTools: ["b"], plugins: { p: { options: { y: 2 } } } },
  });
  const { disabledTools, plugins } = readConfig(root);
  assert.deepEqual([disabledTools, plugins.p.options], [["b"], { x: 1, y: 2 }]);
});

test("a plugin, an option or a variable may have any name", (t) => {
  const names = { prototype: "a", constructor: "b" };
  const plugins = { prototype: { enabled: false }, constructor: { options: names, env: names } };
  assert.deepEqual(readConfig(makeProject(t, { "config/toolbay.json": { plugins } }).root).plugins, plugins);
});

const MISTAKES = [
  ['{ "editor": { "knd": "none" } }', /local.json:1:15: Unknown key "editor.knd"\nDid you mean "kind"/],
  ['{ "plugins": { "p": { "permissions": { "reed": [] } } } }', /Did you mean "read"/],
  ['{ "zzzzzzzz": 1 }', /The keys here are .*pluginDirs/],
  ['{ "pluginDirs": "plugins" }', /local.json:1:3: "pluginDirs": .*Expected Array/],
  ['{ "plugins": { "p": false } }', /"plugins.p": .*Expected Object/],
  ['{ "plugins": ["greet"] }', /local.json:1:3: "plugins": Expected an object, but this is a list/],
  ['{ "plugins": { "p": { "env": ["A=1"] } } }', /"plugins.p.env": Expected an object, but this is a list/],
  ['{ "plugins": { "p": { "options": [1] } } }', /"plugins.p.options": Expected an object/],
  ['{ "plugins": { "prototype": { "enabeld": false } } }', /Did you mean "enabled"/],
  ['{ "plugins": {},\n"plugins": {} }', /local.json:2:1: The key "plugins" stands twice/],
  ['{ "pluginDirs": ["C:\\Users"] }', /invalid escape character\n.*in paths/],
  ['{ "editor": { "kind": "mcp" } }', /either "command" or "url"/],
  ['{ "version": 2 }', /"version"/],
  [Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
];

test("each mistake is named with its file and place", (t) => {
  const project = makeProject(t, { "config/toolbay.json": {} });
  for (const [contents, expected] of MISTAKES) {
    project.write("config/toolbay.local.json", contents);
    assert.throws(
      () => readConfig(project.root),
      (error) => assert.match(formatFault(error.fault), expected) ?? true,
    );
  }
});
