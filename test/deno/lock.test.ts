import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, rmSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { denoProject, giving } from "../support/deno.ts";
import { connect, DENO } from "../support/toolbay.ts";

/** Deno itself locks `lib` at 1.0.0 and a URL at its first text. Then 1.1.0 comes out, and the cache is lost. */
async function locked(t, config = {}) {
  const project = await denoProject(t, (modules) => {
    const url = modules.put("/mod.ts", 'export default "first";');
    return {
      "deno.json": { imports: { lib: "npm:lib@^1.0.0" }, ...config },
      "main.ts": `import "lib"; import "${url}";`,
      "plugins/a.ts": giving("a", "[lib, mod]", `import lib from "lib"; import mod from "${url}";`),
    };
  });
  const release = (name, version) =>
    project.modules.npm({ name, version }, { "index.js": `module.exports = "${version}";` });
  release("lib", "1.0.0");
  await promisify(execFile)(DENO, ["cache", "--allow-import", "main.ts"], {
    cwd: project.root,
    env: project.env,
  });
  release("lib", "1.1.0");
  release("unlocked", "3.0.0");
  rmSync(project.env.DENO_DIR, { recursive: true });
  return project;
}

test("deno.lock pins versions, is never written, and reloads its users", async (t) => {
  const project = await locked(t);
  const lock = project.read("deno.lock");
  project.write(
    "plugins/b.ts",
    giving("b", "[lib, extra]", 'import lib from "lib"; import extra from "npm:unlocked";'),
  );
  const app = await connect(project);
  assert.deepEqual(await app.json("a"), ["1.0.0", "first"]);
  assert.deepEqual(await app.json("b"), ["1.0.0", "3.0.0"]);
  assert.equal(project.read("deno.lock"), lock);
  project.remove("deno.lock");
  assert.deepEqual(await app.json("a"), ["1.1.0", "first"]);
});

test('"lock" in deno.json names the file, or switches it off', async (t) => {
  const project = await locked(t, { lock: { path: "pins.json" } });
  const app = await connect(project);
  assert.deepEqual(await app.json("a"), ["1.0.0", "first"]);
  project.write("deno.lock", project.read("pins.json"));
  project.write("deno.json", { imports: { lib: "npm:lib@^1.0.0" }, lock: false });
  assert.deepEqual(await app.json("a"), ["1.1.0", "first"]);
});

test("the lock holds beside an .npmrc, in a workspace", async (t) => {
  const project = await locked(t, { workspace: [] });
  project.write(".npmrc", "fund=false");
  const app = await connect(project);
  assert.deepEqual(await app.json("a"), ["1.0.0", "first"]);
});

test("a module that differs from the lock is refused", async (t) => {
  const project = await locked(t);
  const url = project.modules.put("/mod.ts", 'export default "changed";');
  const app = await connect(project);
  const error = await app.fails("a");
  assert.match(error, /Integrity check failed/);
  assert.ok(error.includes(url), error);
});

test("a damaged lock is named", async (t) => {
  const project = await locked(t);
  project.write("deno.lock", "<<<<<<< HEAD");
  const app = await connect(project);
  assert.match(await app.fails("a"), /CONFIG_INVALID: deno\.lock:1/);
});

test("the lock holds where no copy can be written", async (t) => {
  const project = await locked(t);
  const lock = project.read("deno.lock");
  // Unlike a folder's mode, this also stops root.
  project.write(".toolbay", "a file");
  const app = await connect(project);
  assert.deepEqual(await app.json("a"), ["1.0.0", "first"]);
  assert.equal(project.read("deno.lock"), lock);
});

test("copies of earlier locks are cleared away", async (t) => {
  const project = await locked(t);
  project.write(".toolbay/deno/earlier/deno.lock", "{}");
  utimesSync(project.path(".toolbay/deno/earlier"), 0, 0);
  const app = await connect(project);
  await app.ok("a");
  assert.ok(!readdirSync(project.path(".toolbay/deno")).includes("earlier"));
});
