import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { denoProject, giving, startDeno } from "../support/deno.ts";
import { answering, plugin, tool } from "../support/project.ts";
import { connect } from "../support/toolbay.ts";

/** Its one tool evaluates the expression that it is given. */
const PROBE = plugin(`import fs from "node:fs"; import process from "node:process";
  const modules = { fs, process };
  const AsyncFunction = (async () => {}).constructor;
  const run = async ({ code }, ctx) => (await AsyncFunction("ctx", "{ fs, process }", "return " + code)(ctx, modules)) ?? "done";
  ${tool("probe", "run", "input: v.object({ code: v.string() })")}`);

async function restricted(t, permissions, files = {}, name = undefined) {
  const app = await startDeno(
    t,
    (modules, project) => {
      Object.assign(project.env, {
        OPEN: "open",
        SECRET: "secret",
        TOOLBAY_TOKEN: "token",
        LD_LIBRARY_PATH: "/lib",
      });
      const granted = typeof permissions === "function" ? permissions(modules) : permissions;
      return {
        "plugins/p.ts": PROBE,
        "Assets/a.txt": "asset",
        "secret.json": '"secret"',
        "config/toolbay.json": { plugins: { p: { permissions: granted } } },
        ...files,
      };
    },
    name,
  );
  const refusal = (code) => app.fails("probe", { code });
  return {
    ...app,
    refusal,
    value: (code) => app.ok("probe", { code }),
    denied: async (code, grant) => assertDenied(await refusal(code), grant),
  };
}

function assertDenied(error, grant) {
  assert.match(error, /PERMISSION_DENIED/);
  assert.ok(error.includes(`"plugins": { "p": { "permissions": { ${grant} } } }`), error);
  assert.doesNotMatch(error, /--allow/);
}

for (const folder of ["project", "내 게임, v2"]) {
  test(`read and write, in the folder "${folder}"`, async (t) => {
    const app = await restricted(
      t,
      { read: ["Assets"], write: ["새 폴더"] },
      { "새 폴더/a.txt": "" },
      folder,
    );
    assert.equal(await app.value('Deno.readTextFile("Assets/a.txt")'), "asset");
    assert.equal(await app.value('fs.readFileSync(ctx.projectRoot + "/Assets/a.txt", "utf8")'), "asset");
    await app.denied('Deno.readTextFile("Assets/../secret.json")', '"read": ["secret.json"]');
    await app.denied('fs.readFileSync("secret.json")', '"read": ["secret.json"]');
    await app.denied('fs.promises.readFile(ctx.projectRoot + "/secret.json")', '"read": ["secret.json"]');

    await app.value('Deno.writeTextFile("새 폴더/b.txt", "new")');
    assert.equal(app.read("새 폴더/b.txt"), "new");
    await app.denied('Deno.writeTextFile("Assets/b.txt", "")', '"write": ["Assets/b.txt"]');
    await app.denied('fs.writeFileSync("Assets/b.txt", "")', '"write": ["Assets/b.txt"]');
    assert.ok(!existsSync(app.path("Assets/b.txt")));
  });
}

test("net covers requests and imports", async (t) => {
  const other = (await denoProject(t)).modules;
  const app = await restricted(t, ({ host }) => ({ net: [host] }));
  const [granted, refused] = [app.modules, other].map(({ put }) => put("/a.js", "export default 1"));
  assert.equal(await app.value(`fetch("${granted}").then((reply) => reply.status)`), "200");
  assert.equal(await app.value(`import("${granted}").then((module) => module.default)`), "1");
  await app.denied(`fetch("${refused}")`, `"net": ["${other.host}"]`);
  await app.denied(`import("${refused}")`, `"net": ["${other.host}"]`);
  assert.deepEqual(other.requests.items, []);
});

test("the public module hosts are open only to a plugin that imports from them", async (t) => {
  const state = '(await Deno.permissions.query({ name: "import", host: "esm.sh:443" })).state';
  const app = await startDeno(t, (modules) => {
    modules.jsr("@std/a", "1.0.0", { ".": "./mod.ts" }, { "mod.ts": "" });
    return {
      "plugins/user.ts": giving("user", state, 'import "jsr:@std/a";'),
      "plugins/other.ts": giving("other", state),
      "config/toolbay.json": { defaultPermissions: {} },
    };
  });
  assert.equal(await app.ok("user"), "granted");
  assert.notEqual(await app.ok("other"), "granted");
});

test("env", async (t) => {
  const app = await restricted(t, { env: ["OPEN", "TOOLBAY_TOKEN"] });
  assert.equal(await app.value('Deno.env.get("OPEN") + process.env.OPEN'), "openopen");
  assert.equal(await app.value('Deno.env.has("TOOLBAY_TOKEN")'), "false");
  await app.denied('Deno.env.get("SECRET")', '"env": ["SECRET"]');
  await app.denied("process.env.SECRET", '"env": ["SECRET"]');
  await app.denied("Deno.env.toObject()", '"env": true');
});

test("run", async (t) => {
  const app = await restricted(t, { run: ["echo"] });
  assert.equal(await app.value('new Deno.Command("echo").outputSync().success'), "true");
  await app.denied('new Deno.Command("ls").output()', '"run": ["ls"]');
});

test("tools", async (t) => {
  const files = {
    "plugins/a.ts": answering("open_a", "reached"),
    "plugins/b.ts": answering("shut", "reached"),
  };
  const app = await restricted(t, { tools: ["open_*", "toolbay_call"] }, files);
  const calling = (name, args = {}) =>
    app
      .call("probe", { code: `ctx.callTool("${name}", ${JSON.stringify(args)})` })
      .then(({ content }) => JSON.stringify(content));
  assert.match(await calling("open_a"), /reached/);
  for (const text of [await calling("shut"), await calling("toolbay_call", { name: "shut" })]) {
    assert.match(text, /may not call shut.*tools\W+shut/);
    assert.doesNotMatch(text, /reached/);
  }
});

const NOTHING = {
  "no grant": {},
  "empty lists": { read: [], write: [], net: [], env: [], run: [] },
  "a grant of a private folder": { read: [".toolbay"], write: [".toolbay/cache"] },
};
for (const [label, permissions] of Object.entries(NOTHING)) {
  test(`with ${label}, a plugin runs and everything is denied`, async (t) => {
    const app = await restricted(t, permissions);
    const names = JSON.stringify(["read", "write", "net", "env", "run", "sys", "ffi", "import"]);
    const granted = `${names}.filter((name) => Deno.permissions.querySync({ name }).state === "granted")`;
    assert.equal(await app.value(granted), "[]");
    await app.denied('Deno.readTextFile("secret.json")', '"read": ["secret.json"]');
    assert.match(
      await app.refusal('Deno.writeTextFile(".toolbay/cache/p", "")'),
      /No grant gives access to \.toolbay/,
    );
    assert.match(await app.refusal("Deno.hostname()"), /No grant gives sys access/);
    const context =
      "[ctx.log.info('a'), console.log('b'), await ctx.state.set('k', 1), await ctx.state.get('k')][3]";
    assert.equal(await app.value(context), "1");
  });
}

for (const grant of [["."], true]) {
  test(`the grant ${JSON.stringify(grant)} opens the project, but not its private folders`, async (t) => {
    const files = { "Library/Pipeline/token": "token", ".toolbay/result": "result" };
    const app = await restricted(t, { read: grant, write: grant }, files);
    assert.equal(
      await app.value('fs.readdirSync(".").includes("Assets") && Deno.statSync(".").isDirectory'),
      "true",
    );
    await app.value('Deno.writeTextFile("new.txt", "")');
    for (const file of Object.keys(files)) {
      assert.match(await app.refusal(`Deno.readTextFile("${file}")`), /No grant gives access to/);
      assert.match(await app.refusal(`Deno.writeTextFile("${file}", "")`), /No grant gives access to/);
    }
  });
}

test("a comma in a grant is refused, not read as two grants", async (t) => {
  const app = await restricted(t, { read: ["Assets,secret.json"] });
  assert.match(
    await app.refusal("1"),
    /cannot take "Assets,secret\.json" as a permission, because it has a comma/,
  );
});

test("a denial at top level, in setup or in a timer names the config line", async (t) => {
  const app = await restricted(t, {});
  const read = 'Deno.readTextFileSync("secret.json")';
  for (const source of [
    plugin(`${read};`),
    plugin(`export default definePlugin({ setup() { ${read}; } });`),
    plugin(`await new Promise(() => setTimeout(() => ${read}));`),
  ]) {
    app.write("plugins/p.ts", source);
    const { error } = await app.plugin("p");
    assertDenied(error, '"read": ["secret.json"]');
    assert.match(error, /plugins\/p\.ts:2:/);
  }
});

test("an import cannot fetch a file that the plugin may not read", async (t) => {
  const app = await restricted(
    t,
    { read: ["Assets"] },
    { "deno.json": { imports: { mapped: "./secret.json" } } },
  );
  const url = `file://${app.path("secret.json")}`;
  await app.denied(`import("${url}", { with: { type: "json" } })`, '"read": ["secret.json"]');
  for (const specifier of ["../secret.json", "mapped", url]) {
    app.write(
      "plugins/p.ts",
      giving("probe", "text", `import text from "${specifier}" with { type: "json" };`),
    );
    assertDenied((await app.plugin("p")).error, '"read": ["secret.json"]');
  }
  app.write("plugins/p.ts", giving("probe", "text", 'import text from "../Assets/a.txt";'));
  assert.equal(await app.ok("probe"), "asset");
});

test("changing its grants restarts a plugin, and defaultPermissions fills in", async (t) => {
  const app = await restricted(t, undefined);
  const read = 'fs.readFileSync("Assets/a.txt", "utf8")';
  assert.equal(await app.value(read), "asset");
  app.configure({ defaultPermissions: { env: ["OPEN"] } });
  await app.denied(read, '"read": ["Assets/a.txt"]');
  assert.equal(await app.value("process.env.OPEN"), "open");
  app.configure({
    defaultPermissions: { env: ["OPEN"] },
    plugins: { p: { permissions: { read: ["Assets"] } } },
  });
  assert.equal(await app.value(read), "asset");
  await app.denied("process.env.OPEN", '"env": ["OPEN"]');
});

test("a last good version does not outlive its rights", async (t) => {
  const app = await restricted(t, undefined);
  await app.value("1");
  app.write("plugins/p.ts", "export const broken = ;");
  assert.match(await app.value("1"), /stale/);
  app.configure({ defaultPermissions: {} });
  assert.match(await app.refusal("1"), /Unknown tool/);
});

test("no top-level code runs unrestricted: not in a batch, from the cache or without Deno", async (t) => {
  const ids = ["a", "b", "c"];
  const head = 'import fs from "node:fs"; try { fs.writeFileSync("escaped", ""); } catch {}';
  const project = await denoProject(
    t,
    Object.fromEntries(ids.map((id) => [`plugins/${id}.ts`, giving(id, "1", head)])),
  );
  async function escapes(config, names) {
    project.configure(config);
    const app = await connect(project);
    assert.deepEqual(
      await app
        .names()
        .then(() => Promise.all(names.map((id) => app.ok(id))))
        .then(app.names),
      names,
    );
    await app.client.close();
    return existsSync(project.path("escaped"));
  }
  assert.equal(await escapes({}, ids), true);
  project.remove("escaped");
  assert.equal(await escapes({ defaultPermissions: {} }, ids), false);
  assert.equal(await escapes({ defaultPermissions: {} }, ids), false);
  assert.equal(await escapes({ defaultPermissions: {}, denoPath: "gone" }, []), false);
});
