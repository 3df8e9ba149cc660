import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { denoProject, giving, startDeno } from "../support/deno.ts";
import { answering } from "../support/project.ts";
import { connect, DENO, HOST, REPO } from "../support/toolbay.ts";

const RUNTIME = 'process.versions.deno ? "deno" : "node"';
const telling = (name, head = "") => giving(name, RUNTIME, `import process from "node:process"; ${head}`);
const onNodeHost = { skip: HOST === "deno" && "a host on Deno always has one" };

async function withoutDeno(t, files) {
  const project = await denoProject(t, {
    "plugins/needy.ts": giving("needy", "Deno.build.os && 'on Deno'"),
    "plugins/plain.ts": answering("plain", "fine"),
    ...files,
  });
  project.env.PATH = project.path("bin");
  return { ...project, ...(await connect(project)) };
}

test("auto gives Deno to the plugins that need it, beside those on Node", async (t) => {
  const app = await startDeno(t, (modules) => {
    modules.npm({ name: "a", version: "1.0.0" }, { "index.js": "" });
    modules.jsr("@std/a", "1.0.0", { ".": "./mod.ts" }, { "mod.ts": "" });
    return {
      "plugins/npm.ts": telling("npm", 'import "npm:a";'),
      "plugins/jsr.ts": telling("jsr", 'import "jsr:@std/a";'),
      "plugins/url.ts": telling("url", `import "${modules.put("/a.ts", "")}";`),
      "plugins/global.ts": telling("global", "export const os = Deno.build.os;"),
      "plugins/member.ts": telling("member", "export const os = (globalThis as any).Deno.build.os;"),
      "plugins/helped.ts": telling("helped", 'export * from "./_helper.ts";'),
      "plugins/_helper.ts": "export const os = Deno.build.os;",
      "plugins/restricted.ts": telling("restricted"),
      "plugins/asked.ts": telling("asked"),
      "plugins/pinned.ts": telling("pinned"),
      "plugins/plain.ts": telling(
        "plain",
        'import type { A } from "npm:a"; export const f = (Deno) => Deno.env + "Deno.env npm:a"; // Deno.env',
      ),
      "config/toolbay.json": {
        plugins: { restricted: { permissions: {} }, asked: { runtime: "deno" }, pinned: { runtime: "node" } },
      },
    };
  });
  for (const name of ["npm", "jsr", "url", "global", "member", "helped", "restricted", "asked"]) {
    assert.equal(await app.ok(name), "deno", name);
  }
  assert.equal(await app.ok("pinned"), "node");
  assert.equal(await app.ok("plain"), HOST);
});

test("a save moves a plugin to Deno and back", async (t) => {
  const app = await startDeno(t, { "plugins/a.ts": telling("a") });
  assert.equal(await app.ok("a"), HOST);
  app.write("plugins/a.ts", telling("a", "export const os = Deno.build.os;"));
  assert.equal(await app.ok("a"), "deno");
  app.write("plugins/a.ts", telling("a"));
  assert.equal(await app.ok("a"), HOST);
});

test("a plugin set to Node is refused if only Deno can run it", async (t) => {
  const app = await startDeno(t, {
    "plugins/a.ts": telling("a", 'import "npm:a";'),
    "plugins/b.ts": telling("b"),
    "config/toolbay.json": { plugins: { a: { runtime: "node" }, b: { runtime: "node", permissions: {} } } },
  });
  assert.deepEqual(await app.names(), []);
  assert.match((await app.plugin("a")).error, /on Node, but it imports npm:a/);
  assert.match((await app.plugin("b")).error, /on Node, but it has permissions/);
});

const INSTALLS = {
  "in the project's packages": (app) => app.link("node_modules/deno", `${REPO}node_modules/deno`),
  "on PATH": (app) => app.link("bin/deno", DENO),
  "on PATH by npm": (app) => app.link("bin/deno", `${REPO}node_modules/deno/bin.cjs`),
  "by its own installer": (app) => app.link("../home/.deno/bin/deno", DENO),
  "where denoPath says": (app) => app.configure({ denoPath: DENO }),
};
for (const [where, install] of Object.entries(INSTALLS)) {
  test(`a missing Deno fails one plugin, until it is installed ${where}`, onNodeHost, async (t) => {
    const app = await withoutDeno(t, { "deno/a-folder.txt": "" });
    assert.deepEqual(await app.names(), ["plain"]);
    assert.match(
      await app.fails("needy"),
      /needs Deno 2, which was not found\n.*npm install --save-dev deno/,
    );
    install(app);
    assert.equal(await app.ok("needy"), "on Deno");
  });
}

test("a wrong denoPath fails only the plugins that need Deno", async (t) => {
  const app = await withoutDeno(t, { "config/toolbay.json": { denoPath: "tools" }, "tools/a.txt": "" });
  assert.equal(await app.ok("plain"), "fine");
  assert.match(await app.fails("needy"), /not at tools \("denoPath"\)/);
});

test("a Deno older than 2 is refused by its version", async (t) => {
  const project = await denoProject(t, {
    "plugins/needy.ts": giving("needy", "Deno.pid"),
    "config/toolbay.json": { denoPath: "old" },
    old: '#!/bin/sh\necho "deno 1.46.3 (stable)"',
  });
  chmodSync(project.path("old"), 0o755);
  const app = await connect(project);
  assert.match(await app.fails("needy"), /needs Deno 2, but .*old is Deno 1\.46\.3/);
});

test("Deno's own idioms work", async (t) => {
  const app = await startDeno(t, {
    "plugins/_data.json": { answer: 42 },
    "plugins/a.ts": giving(
      "a",
      `{ answer: data.answer, waited, ran, main: import.meta.main, env: Deno.env.get("WORD"), cwd: Deno.cwd(),
         echo: new TextDecoder().decode((await new Deno.Command("echo", { args: ["hi"] }).output()).stdout) }`,
      `import data from "./_data.json" with { type: "json" };
       const waited = await Promise.resolve("yes");
       const ran: string[] = [];
       if (import.meta.main) ran.push("main");
       Deno.test("is not run", () => void ran.push("test"));`,
    ),
    "config/toolbay.json": { plugins: { a: { env: { WORD: "bird" } } } },
  });
  const expected = {
    answer: 42,
    waited: "yes",
    ran: [],
    main: false,
    env: "bird",
    cwd: app.root,
    echo: "hi\n",
  };
  assert.deepEqual(await app.json("a"), expected);
});

test("an error on Deno names the author's line", async (t) => {
  const app = await startDeno(t, { "plugins/a.ts": giving("a", 'Deno.env.get("NO_SUCH_NAME")!.length') });
  assert.match(await app.fails("a"), /^TOOL_FAILED: plugins\/a\.ts:3:\d+: TypeError/);
});

test("saves leave no copy of the plugin in Deno's cache", async (t) => {
  const app = await startDeno(t);
  const filler = "x".repeat(200_000);
  for (let save = 0; save < 5; save++) {
    app.write("plugins/a.ts", giving("a", `Deno.pid && ${save}`, `export const filler = "${filler}";`));
    assert.equal(await app.ok("a"), `${save}`);
  }
  const files = readdirSync(app.env.DENO_DIR, { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  assert.notEqual(files.length, 0);
  for (const { parentPath, name } of files) {
    // "eHh4" is "xxx" in base64.
    assert.doesNotMatch(readFileSync(join(parentPath, name), "latin1"), /x{100}|(eHh4){100}/, name);
  }
});
