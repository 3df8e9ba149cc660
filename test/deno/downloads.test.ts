import assert from "node:assert/strict";
import { test } from "node:test";
import { giving, startDeno } from "../support/deno.ts";
import { answering } from "../support/project.ts";
import { eventually } from "../support/wait.ts";

const using = (specifier) => giving("a", "word", `import word from "${specifier}";`);
const NEVER = new Promise(() => {});

const SOURCES = {
  "npm:": (modules) => {
    modules.npm(
      { name: "word", version: "1.0.0", dependencies: { below: "1" } },
      { "index.js": 'module.exports = require("below");' },
    );
    modules.npm({ name: "below", version: "1.0.0" }, { "index.js": 'module.exports = "arrived";' });
    return "npm:word@^1.0.0";
  },
  "jsr:": (modules) => {
    const sources = {
      "mod.ts": 'export { default } from "./below.ts";',
      "below.ts": 'export default "arrived";',
    };
    modules.jsr("@std/word", "1.0.0", { ".": "./mod.ts" }, sources);
    return "jsr:@std/word@^1.0.0";
  },
  URL: (modules) => {
    modules.put("/below.ts", 'export default "arrived";');
    return modules.put("/word.ts", 'export { default } from "./below.ts";');
  },
};

for (const [kind, publish] of Object.entries(SOURCES)) {
  for (const [part, failing, status] of [
    ["itself", /word/, 404],
    ["below it", /below/, 404],
    ["with a server error", /word/, 500],
  ]) {
    test(`an import by ${kind} that fails ${part} is named, and recovers with no edit`, async (t) => {
      const app = await startDeno(t, { "plugins/plain.ts": answering("plain", "fine") });
      const specifier = publish(app.modules);
      app.modules.intercept = (path) => (failing.test(path) ? status : undefined);
      app.write("plugins/a.ts", using(specifier));
      const error = await app.fails("a");
      assert.ok(
        error.includes("IMPORT_FAILED: plugins/a.ts") && error.includes(`import ${specifier}: `),
        error,
      );
      assert.deepEqual(await app.names(), ["plain"]);
      app.modules.intercept = () => undefined;
      await eventually(async () => (await app.names()).includes("a"));
      assert.equal(await app.ok("a"), "arrived");
    });
  }
}

test("a slow download holds up no list and no other plugin, and is announced when it arrives", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const app = await startDeno(t, (modules) => {
    modules.intercept = (path) => (path === "/word.ts" ? held : undefined);
    return {
      "plugins/a.ts": using(SOURCES.URL(modules)),
      "plugins/other.ts": giving("other", "word", `import word from "${SOURCES["npm:"](modules)}";`),
      "plugins/plain.ts": answering("plain", "fine"),
    };
  });
  assert.equal(await app.ok("plain"), "fine");
  assert.equal(await app.ok("other"), "arrived");
  assert.deepEqual(await app.names(), ["other", "plain"]);
  assert.equal((await app.plugin("a")).state, "loading");
  const changes = app.listChanges.items.length;
  release();
  await app.listChanges.until((items) => items.length > changes);
  assert.equal(await app.ok("a"), "arrived");
});

test("a download that never ends is named, and the last good version serves until it does", async (t) => {
  const app = await startDeno(t, {
    "plugins/a.ts": giving("a", "Deno.pid && 'old'"),
    "config/toolbay.json": { loadTimeoutMs: 1000 },
  });
  assert.equal(await app.ok("a"), "old");
  const specifier = SOURCES["npm:"](app.modules);
  app.modules.intercept = () => NEVER;
  app.write("plugins/a.ts", using(specifier));
  assert.match(
    await app.ok("a"),
    /^old\n.*stale.*\nIMPORT_FAILED: plugins\/a\.ts: Importing npm:word@\^1\.0\.0 timed out/,
  );
  assert.match(await app.ok("a"), /^old\n.*stale/);
  app.modules.intercept = () => undefined;
  await eventually(async () => (await app.ok("a")) === "arrived");
});

test("a plugin's own error is not blamed on its imports", async (t) => {
  const app = await startDeno(t, (modules) => ({
    "plugins/a.ts": giving(
      "a",
      "word",
      `import word from "${SOURCES.URL(modules)}"; throw new Error("http://mine");`,
    ),
  }));
  assert.match(await app.fails("a"), /LOAD_FAILED: plugins\/a\.ts:2:\d+: http:\/\/mine/);
});
