/** One change arrives while the host is still busy with another. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { answering, plugin, tool } from "../support/project.ts";
import { start } from "../support/toolbay.ts";
import { eventually } from "../support/wait.ts";

/** Its cleanup lasts until the file `release` exists. */
const lingering = (version) =>
  plugin(`import { existsSync } from "node:fs";
    ${tool("held", `() => ${version}`)}
    export default definePlugin({ setup(ctx) {
      ctx.log.info("setup ${version}");
      return async () => {
        ctx.log.info("cleaning ${version}");
        while (!existsSync("release")) await new Promise((resolve) => setTimeout(resolve, 5));
        ctx.log.info("cleaned ${version}");
      };
    } });`);

const story = (bay) => bay.log.items.flatMap((line) => /(setup|cleaned) \d$/.exec(line)?.[0] ?? []);

test("a plugin that is disabled during its old version's cleanup never runs the new setup", async (t) => {
  const bay = await start(t, { "plugins/held.ts": lingering(1) });
  await bay.ok("held");
  bay.write("plugins/held.ts", lingering(2));
  await bay.log.line(/cleaning 1/);
  bay.configure({ plugins: { held: { enabled: false } } });
  bay.write("release", "");
  await bay.log.line(/Removed held/);
  assert.deepEqual(story(bay), ["setup 1", "cleaned 1"]);
});

test("a plugin that is disabled while it waits its turn to be read never runs", async (t) => {
  const bay = await start(t, { "plugins/other.ts": answering("other", 0) });
  const withFs = (body) => plugin(`import { existsSync, writeFileSync } from "node:fs"; ${body}`);
  bay.write(
    "next/a.ts",
    withFs(`writeFileSync("reading", ""); while (!existsSync("off"));${tool("a", "() => 1")}`),
  );
  bay.write("next/b.ts", withFs('if (existsSync("off")) writeFileSync("ran", "");'));
  bay.write("next/c.ts", answering("c", 3));
  const pluginDirs = ["plugins", "next"];
  bay.configure({ pluginDirs });
  await eventually(() => existsSync(bay.path("reading")));
  bay.configure({ pluginDirs, plugins: { b: { enabled: false } } });
  await bay.ok("other");
  bay.write("off", "");
  assert.deepEqual([await bay.ok("a"), await bay.ok("c")], ["1", "3"]);
  assert.ok(!existsSync(bay.path("ran")));
});

test("a renamed plugin's setup waits for a cleanup that has begun already", async (t) => {
  const bay = await start(t, { "plugins/old.ts": lingering(1), "plugins/other.ts": answering("other", 1) });
  await bay.ok("held");
  bay.remove("plugins/old.ts");
  await bay.log.line(/cleaning 1/);
  bay.write("plugins/new.ts", `${lingering(2)}console.log("loaded 2");`);
  await bay.log.line(/\[new\] loaded 2/);
  // By the time that another plugin has started, a setup that did not wait has run.
  await bay.ok("other");
  bay.write("release", "");
  await bay.log.line(/setup 2/);
  assert.deepEqual(story(bay), ["setup 1", "cleaned 1", "setup 2"]);
});

test("a list that gave up on a hanging save waits again for the save that mends it", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000 },
    "plugins/a.ts": answering("before", 1),
  });
  bay.write("plugins/a.ts", plugin("await new Promise(() => setInterval(() => {}, 1000));"));
  assert.deepEqual(await bay.names(), ["before"]);
  bay.write("plugins/a.ts", answering("after", 2));
  assert.deepEqual(await bay.names(), ["after"]);
});

test("a spare that hangs in a preload holds up neither a list nor the save that drops the package", async (t) => {
  const using = (name) => plugin(`import "slow";${tool(name, "() => 1")}`);
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000, plugins: { a: { preload: ["slow"] } } },
    // The first two versions import it, and then the spares.
    "node_modules/slow/index.js": `const fs = require("fs");
      fs.appendFileSync("imports", ".");
      while (fs.readFileSync("imports").length > 2) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
    "plugins/a.ts": using("first"),
  });
  bay.write("plugins/a.ts", using("second"));
  await bay.ok("second");
  await eventually(() => bay.read("imports").length > 2);
  bay.write("plugins/a.ts", using("third"));
  assert.deepEqual(await bay.names(), ["second"]);
  bay.write("plugins/a.ts", answering("fourth", 4));
  assert.deepEqual(await bay.names(), ["fourth"]);
  assert.doesNotMatch(bay.log.items.join("\n"), /failed to load/);
});

test("a list takes in the save that mends a plugin which is waiting out its crashes", async (t) => {
  const bay = await start(t, { "plugins/a.ts": plugin(tool("before", "() => process.exit(1)")) });
  for (let crash = 0; crash < 5; crash++) await bay.fails("before");
  const waiting = bay.fails("before");
  await bay.names();
  bay.write("plugins/a.ts", answering("after", 2));
  assert.deepEqual(await bay.names(), ["after"]);
  await waiting;
});

test("a crashed plugin's port is free before its setup runs again", async (t) => {
  const bay = await start(t, {
    "plugins/a.ts": plugin(`import { once } from "node:events"; import { createServer } from "node:net";
      let ballast;
      // A large process takes longer to end than a spare takes to load.
      ${tool("crash", '() => new Promise(() => { ballast = Buffer.alloc(2 ** 29, 1); setTimeout(() => { throw new Error("now"); }); })')}
      ${tool("calm", "() => ballast?.length ?? 0")}
      export default definePlugin({ async setup(ctx) {
        const server = createServer().listen(await ctx.state.get("port") ?? 0, "127.0.0.1");
        await once(server, "listening");
        await ctx.state.set("port", server.address().port);
      } });`),
  });
  for (let round = 0; round < 3; round++) {
    assert.equal(await bay.ok("calm"), "0");
    assert.match(await bay.fails("crash"), /Uncaught exception: now/);
  }
  assert.equal(await bay.ok("calm"), "0");
  assert.doesNotMatch(bay.log.items.join("\n"), /EADDRINUSE/);
});

test("a call follows a plugin that is renamed while the call waits for it", async (t) => {
  const bay = await start(t, { "plugins/other.ts": answering("other", 1) });
  const slowAsOld = `console.log("loading");
    if (import.meta.url.endsWith("old.ts")) await new Promise(() => setInterval(() => {}, 1000));`;
  bay.write("plugins/old.ts", `${answering("moving", 2)}${slowAsOld}`);
  const answer = bay.ok("moving");
  await bay.ok("other");
  await bay.log.line(/\[old\] loading/);
  bay.rename("plugins/old.ts", "plugins/new.ts");
  assert.equal(await answer, "2");
});

const withSetup = (word, body = "") =>
  plugin(`${tool("a", `() => "${word}"`)}
    export default definePlugin({ async setup(ctx) { ctx.log.info("setup ${word}"); ${body} } });`);

for (const hang of ["await new Promise(() => {});", "while (true) {}"]) {
  test(`a later save overtakes a setup that hangs in ${hang}`, async (t) => {
    const bay = await start(t, {
      "config/toolbay.json": { loadTimeoutMs: 600_000 },
      "plugins/a.ts": withSetup("one"),
    });
    await bay.ok("a");
    bay.write("plugins/a.ts", withSetup("two", hang));
    await bay.log.line(/setup two/);
    bay.write("plugins/a.ts", withSetup("three"));
    assert.equal(await bay.ok("a"), "three");

    // Undoing the save brings back the version that was stopped for it, with no call to ask for that.
    bay.write("plugins/a.ts", withSetup("four", hang));
    await bay.log.line(/setup four/);
    const from = bay.log.items.length;
    bay.write("plugins/a.ts", withSetup("three"));
    await bay.log.line(/setup three/, from);
    assert.equal(await bay.ok("a"), "three");
    assert.doesNotMatch(bay.log.items.join("\n"), /failed to load/);
  });
}

test("a later save overtakes a setup that hangs when it runs again", async (t) => {
  const hangsAgain = `if (await ctx.state.get("ran")) { ctx.log.info("hanging"); while (true) {} }
    await ctx.state.set("ran", true);`;
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000 },
    "plugins/a.ts": withSetup("one", hangsAgain) + tool("quit", "() => process.exit(1)"),
  });
  await bay.fails("quit");
  await bay.log.line(/hanging/);
  bay.write("plugins/a.ts", withSetup("two"));
  assert.equal(await bay.ok("a"), "two");
});

test("a setup is tried again while no version serves, whatever it threw", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { editor: { kind: "none" } },
    "plugins/a.ts": withSetup(
      "up",
      'if (!process.getBuiltinModule("fs").existsSync("ready")) await ctx.editor.call("x", {});',
    ),
  });
  assert.match(await bay.fails("a"), /failed to load: EDITOR_/);
  bay.write("ready", "");
  await eventually(async () => !(await bay.call("a")).isError);
});

test("a failed plugin does not show as loading while the same files are tried again", async (t) => {
  const bay = await start(t, {
    "config/toolbay.json": { loadTimeoutMs: 600_000 },
    "plugins/a.ts": plugin(`import { existsSync } from "node:fs";
      if (!existsSync("hang")) throw new Error("no");
      await new Promise(() => setInterval(() => {}, 1000));`),
  });
  await bay.log.line(/a failed to load/);
  bay.write("hang", "");
  assert.equal((await bay.plugin("a")).state, "failed");
});
