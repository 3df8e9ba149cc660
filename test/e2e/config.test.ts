import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { connect, start } from "../support/toolbay.ts";

const LEAVES_A_MARK = plugin(
  `import fs from "node:fs"; fs.writeFileSync("mark", "");${tool("marked", "() => 1")}`,
);

test("off means off: a disabled plugin's code never runs", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { plugins: { a: { enabled: false } } },
    "plugins/a.ts": LEAVES_A_MARK,
  });
  bay.write("plugins/a.ts", `${LEAVES_A_MARK}export const edited = 1;`);
  bay.configure({ plugins: { a: { enabled: false }, b: { enabled: false } } });
  bay.write("plugins/b.ts", LEAVES_A_MARK);
  assert.match(await bay.fails("marked"), /Unknown tool/);
  assert.equal((await bay.plugin("a")).state, "disabled");
  assert.equal(existsSync(bay.path("mark")), false);
  bay.configure({ plugins: { b: { enabled: false } } });
  await bay.log.line(/Added marked/);
  assert.equal(existsSync(bay.path("mark")), true);
  bay.configure({ enableByDefault: false });
  assert.match(await bay.fails("marked"), /Unknown tool/);
});

test("off means off: a disabled tool or group cannot be reached by any route", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(
      tool("wipe_disk", "() => 1") + tool("grouped", "() => 2", 'groups: ["risky/all"]'),
    ),
    "plugins/b.ts": plugin(
      tool("via", "({ name }, ctx) => ctx.callTool(name)", "input: v.object({ name: v.string() })"),
    ),
  });
  assert.equal(await bay.ok("via", { name: "wipe_disk" }), "1");
  const { pid } = await bay.plugin("a");
  bay.configure({ disabledTools: ["wipe_*"], disabledGroups: ["risky*"] });
  for (const name of ["wipe_disk", "grouped"]) {
    for (const route of [[name], ["toolbay_call", { name }], ["via", { name }]]) {
      assert.match(await bay.fails(...route), /is disabled/);
    }
  }
  assert.deepEqual(await bay.names(), ["via"]);
  assert.deepEqual(
    (await bay.json("toolbay_find")).tools.map(({ name }) => name),
    ["via"],
  );
  assert.equal((await bay.plugin("a")).pid, pid);
  bay.configure({ disabledTools: ["toolbay_*"] });
  assert.deepEqual(
    (await bay.client.listTools()).tools.map(({ name }) => name),
    ["grouped", "via", "wipe_disk"],
  );
});

test("allow-list mode, and a local file that overlays the shared one", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json":
      '\uFEFF{\r\n  // Only what is named\r\n  "enableByDefault": false,\r\n  "plugins": { "a": { "enabled": true }, },\r\n}',
    "plugins/a.ts": answering("a", 1),
    "plugins/b.ts": answering("b", 2),
  });
  assert.deepEqual(await bay.names(), ["a"]);
  bay.write("config/toolbay.local.json", { plugins: { b: { enabled: true } } });
  assert.deepEqual(await bay.names(), ["a", "b"]);
  bay.remove("config/toolbay.local.json");
  await bay.log.line(/Removed b/);
});

test("a personal folder serves with the project's packages, and folder order settles a shared id", async (t) => {
  const project = makeProject(t, {
    "config/toolbay.json": { pluginDirs: ["plugins", "~/tools"] },
    "plugins/same.ts": answering("same", "project"),
    "node_modules/local/index.js": 'module.exports = "from the project";',
  });
  mkdirSync(join(project.home, "tools"));
  writeFileSync(join(project.home, "tools/same.ts"), answering("same", "personal"));
  writeFileSync(
    join(project.home, "tools/mine.ts"),
    plugin(`import x from "local";${tool("mine", "() => x")}`),
  );
  const bay = await connect(project);
  assert.deepEqual([await bay.ok("same"), await bay.ok("mine")], ["project", "from the project"]);
  await bay.log.line(/tools\/same.ts is ignored: plugins\/same.ts has the same plugin id/);
  project.remove("plugins/same.ts");
  assert.equal(await bay.ok("same"), "personal");
  project.write("plugins/same.js", answering("same", "back"));
  assert.equal(await bay.ok("same"), "back");
  project.configure({});
  assert.deepEqual(await bay.names(), ["same"]);
});

test("an invalid config keeps the last valid one, and results say so", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { plugins: { off: { enabled: false } } },
    "plugins/a.ts": answering("a", "fine"),
    "plugins/off.ts": LEAVES_A_MARK,
  });
  const mistakes = [
    [
      { plugins: { off: { enabeld: false } } },
      /config\/toolbay.json:4:7: Unknown key "plugins.off.enabeld"\nDid you mean "enabled"/,
    ],
    ['{ "plugins": {', /config\/toolbay.json:1:15: Invalid JSON/],
    ["", /config\/toolbay.json: The file is empty/],
  ];
  for (const [contents, cause] of mistakes) {
    bay.configure(contents);
    const text = await bay.ok("a");
    assert.match(text, /^fine\nThe config is invalid/);
    assert.match(text, cause);
  }
  assert.equal(existsSync(bay.path("mark")), false);
});

test("a config that is invalid at the start enables nothing, and says why", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { pluginDir: ["plugins"] },
    "plugins/a.ts": LEAVES_A_MARK,
  });
  assert.match(await bay.fails("marked"), /Unknown key "pluginDir"\nDid you mean "pluginDirs"/);
  assert.equal(existsSync(bay.path("mark")), false);
  bay.configure({ plugins: { aa: { enabled: false } } });
  await bay.log.line(/Added marked/);
  await bay.log.line(/settings for "aa", but no plugin has that id. Did you mean "a"/);
});
