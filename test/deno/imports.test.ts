import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { giving, startDeno } from "../support/deno.ts";
import { plugin, tool } from "../support/project.ts";
import { connect } from "../support/toolbay.ts";

function publish(modules) {
  for (const version of ["1.0.0", "2.0.0"]) {
    modules.npm(
      { name: "@acme/lib", version, type: "module", exports: { ".": "./index.js", "./sub": "./sub.js" } },
      { "index.js": `export default "lib ${version}";`, "sub.js": `export default "sub ${version}";` },
    );
  }
  modules.npm({ name: "old", version: "1.0.0" }, { "index.js": 'exports.old = "commonjs";' });
  modules.jsr(
    "@std/text",
    "1.0.0",
    { ".": "./mod.ts", "./case": "./case.ts" },
    { "mod.ts": 'export default "text" as string;', "case.ts": 'export default "case";' },
  );
}

/** A plugin whose tool gives the default export of each specifier. */
function importing(name, ...specifiers) {
  const imports = specifiers.map((specifier, index) => `import m${index} from "${specifier}";`);
  return giving(name, `[${specifiers.map((_, index) => `m${index}`)}]`, imports.join(" "));
}

for (const manifest of [{}, { "package.json": { type: "commonjs", dependencies: { absent: "1" } } }]) {
  test(`npm:, jsr: and URL imports work, and add no file to ${Object.keys(manifest)[0] ?? "a bare folder"}`, async (t) => {
    const app = await startDeno(t, (modules) => {
      publish(modules);
      modules.put("/inner.ts", 'export const inner: string = "url";');
      const url = modules.put("/mod.ts", 'export { inner as default } from "./inner.ts";');
      return {
        ...manifest,
        "plugins/a.ts": importing(
          "a",
          "npm:@acme/lib@1",
          "npm:@acme/lib@^2.0.0/sub",
          "jsr:@std/text@1",
          "jsr:@std/text/case",
          url,
        ),
        "plugins/b.ts": giving(
          "b",
          '[old, data.n, (await import("npm:@acme/lib")).default]',
          `import { old } from "npm:old"; import data from "${modules.put("/data.json", { n: 1 })}" with { type: "json" };`,
        ),
      };
    });
    assert.deepEqual(await app.json("a"), ["lib 1.0.0", "sub 2.0.0", "text", "case", "url"]);
    assert.deepEqual(await app.json("b"), ["commonjs", 1, "lib 2.0.0"]);
    const made = readdirSync(app.root).filter(
      (name) => ![".toolbay", "plugins", "package.json"].includes(name),
    );
    assert.deepEqual(made, []);
  });
}

test("schemas from npm:zod and npm:valibot are published and enforced", async (t) => {
  const app = await startDeno(t, (modules) => {
    modules.npmInstalled("zod");
    modules.npmInstalled("valibot");
    const doubling = (name, input) => tool(name, "({ n }) => n * 2", `input: ${input}`);
    return {
      "plugins/zod.ts": plugin(
        `import { z } from "npm:zod@4"; ${doubling("zod", "z.object({ n: z.number() })")}`,
      ),
      "plugins/valibot.ts": plugin(
        `import * as w from "npm:valibot@1"; ${doubling("valibot", "w.object({ n: w.number() })")}`,
      ),
    };
  });
  for (const name of ["zod", "valibot"]) {
    assert.equal(await app.ok(name, { n: 2 }), "4");
    assert.match(await app.fails(name, { n: "two" }), /INVALID_ARGUMENTS.*\n- n: /);
    const { inputSchema } = (await app.tools()).find((listing) => listing.name === name);
    assert.deepEqual(inputSchema.properties, { n: { type: "number" } });
  }
});

for (const permissions of [undefined, {}]) {
  test(`npm: imports mix with the project's own packages${permissions ? ", under permissions" : ""}`, async (t) => {
    const app = await startDeno(t, (modules) => {
      publish(modules);
      const head = 'import esm from "esm"; import { cjs } from "cjs";';
      return {
        "package.json": {},
        "node_modules/esm/package.json": { type: "module", exports: "./main.js" },
        "node_modules/esm/main.js": 'import dep from "dep"; export default "esm " + dep;',
        "node_modules/cjs/index.js": 'exports.cjs = "cjs " + require("dep");',
        "node_modules/dep/index.js": 'module.exports = "dep";',
        "plugins/mixed.ts": giving("mixed", "[esm, cjs, old]", `${head} import { old } from "npm:old";`),
        "plugins/local.ts": giving("local", "Deno.pid && [esm, cjs]", head),
        "config/toolbay.json": { defaultPermissions: permissions },
      };
    });
    assert.deepEqual(await app.json("mixed"), ["esm dep", "cjs dep", "commonjs"]);
    assert.deepEqual(await app.json("local"), ["esm dep", "cjs dep"]);
  });
}

test("a plugin with a remote import is told why it cannot preload", async (t) => {
  const app = await startDeno(t, (modules) => {
    publish(modules);
    return {
      "node_modules/local/index.js": 'module.exports = "local";',
      "plugins/a.ts": importing("a", "local", "npm:@acme/lib@1"),
      "config/toolbay.json": { plugins: { a: { preload: ["local"] } } },
    };
  });
  assert.deepEqual(await app.json("a"), ["local", "lib 1.0.0"]);
  assert.match((await app.plugin("a")).warnings.join(), /"preload" .* no effect .* npm:@acme\/lib@1/);
});

test("the project's .npmrc chooses a scope's registry", async (t) => {
  const app = await startDeno(t, (modules, project) => {
    publish(modules);
    delete project.env.NPM_CONFIG_REGISTRY;
    return {
      "../home/.npmrc": `registry=${modules.url}/elsewhere/`,
      "package.json": { workspaces: ["packages/*"], dependencies: { absent: "1" } },
      ".npmrc": `@acme:registry=${modules.url}/npm/`,
      "plugins/a.ts": importing("a", "npm:@acme/lib@1"),
    };
  });
  assert.deepEqual(await app.json("a"), ["lib 1.0.0"]);
  await app.client.close();
  app.remove(".toolbay");
  app.write(".toolbay", "a file, so that nothing can be written there");
  assert.match(await (await connect(app)).fails("a"), /Deno needs a copy of \.npmrc/);
});

test("an import map gives names, prefixes, subpaths and scopes", async (t) => {
  const app = await startDeno(t, (modules) => {
    publish(modules);
    modules.put("/std/path.ts", 'export default "path";');
    return {
      "deno.jsonc": `\uFEFF// A comment\r\n${JSON.stringify({
        imports: {
          lib: "npm:@acme/lib@^2",
          "@std/text": "jsr:@std/text@^1",
          "prefix/": "npm:/@acme/lib@1/",
          "std/": `${modules.url}/std/`,
          "@/": "./내 소스/",
        },
        scopes: { "./내 소스/": { lib: "npm:@acme/lib@1" } },
      })}`,
      "내 소스/legacy.ts": 'export { default } from "lib";',
      "plugins/a.ts": importing(
        "a",
        "lib",
        "lib/sub",
        "@std/text/case",
        "prefix/sub",
        "std/path.ts",
        "@/legacy.ts",
      ),
    };
  });
  assert.deepEqual(await app.json("a"), ["lib 2.0.0", "sub 2.0.0", "case", "sub 1.0.0", "path", "lib 1.0.0"]);
});

test("remote modules see the import map and its scopes, and nothing is mapped twice", async (t) => {
  const app = await startDeno(t, (modules) => {
    publish(modules);
    const source = 'import a from "lib"; import b from "lib/sub"; export default a + ", " + b;';
    modules.put("/pinned/v2/mod.ts", 'export default "once";');
    return {
      "deno.json": {
        imports: {
          lib: "npm:@acme/lib@2",
          [`${modules.url}/pinned/`]: `${modules.url}/pinned/v2/`,
          "node:util": "./none.ts",
        },
        scopes: { [`${modules.url}/old/`]: { lib: "npm:@acme/lib@1" } },
      },
      "plugins/a.ts": importing(
        "a",
        modules.put("/new/mod.ts", source),
        modules.put("/old/mod.ts", source),
        `${modules.url}/pinned/mod.ts`,
      ),
    };
  });
  assert.deepEqual(await app.json("a"), ["lib 2.0.0, sub 2.0.0", "lib 1.0.0, sub 1.0.0", "once"]);
  app.write("deno.json", app.read("deno.json").replace("lib@1", "lib@2"));
  assert.equal((await app.json("a"))[1], "lib 2.0.0, sub 2.0.0");
});

test("editing the import map reloads its users, and no others", async (t) => {
  const map = (version) => ({ imports: { lib: `npm:@acme/lib@${version}`, "here/": "./" } });
  const app = await startDeno(t, (modules) => {
    publish(modules);
    return {
      "deno.json": { importMap: "maps/imports.json" },
      "maps/imports.json": map(1),
      "maps/word.ts": 'export default "word";',
      "plugins/user.ts": importing("user", "lib"),
      "plugins/other.ts": giving("other", "word && Deno.pid", 'import word from "here/word.ts";'),
    };
  });
  assert.deepEqual(await app.json("user"), ["lib 1.0.0"]);
  const pid = await app.ok("other");
  const { version } = await app.plugin("user");
  app.write("maps/imports.json", map(2));
  // The watcher does it, with no call.
  await app.modules.requests.line(/2\.0\.0\.tgz/);
  assert.deepEqual(await app.json("user"), ["lib 2.0.0"]);
  assert.notEqual((await app.plugin("user")).version, version);
  assert.equal(await app.ok("other"), pid);
});

test("a broken or missing import map is named, and the last good version serves", async (t) => {
  const app = await startDeno(t, {
    "deno.json": { imports: { word: "./word.ts" } },
    "word.ts": 'export default "word";',
    "plugins/a.ts": importing("a", "word"),
  });
  assert.deepEqual(await app.json("a"), ["word"]);
  app.write("deno.json", '{\n"imports": {');
  assert.match(await app.ok("a"), /^\["word"\]\n.*stale.*\nCONFIG_INVALID: deno\.json:2/);
  app.write("deno.json", { importMap: "gone.json" });
  assert.match(await app.ok("a"), /deno\.json: The import map gone\.json is not a file/);
});

test("a workspace member adds to the imports of its root", async (t) => {
  const app = await startDeno(t, {
    "deno.json": { workspace: ["./plugins"], imports: { one: "./root.ts", two: "./root.ts" } },
    "root.ts": 'export default "root";',
    "plugins/deno.json": { imports: { two: "./_member.ts" } },
    "plugins/_member.ts": 'export default "member";',
    "plugins/a.ts": importing("a", "one", "two"),
  });
  assert.deepEqual(await app.json("a"), ["root", "member"]);
});
