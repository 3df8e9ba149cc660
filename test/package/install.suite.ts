/** Installs toolbay as its users do, outside the checkout, and walks a new user's first minutes. Needs the network. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ONE_PASSED, printed, shell, startUnity, tsc } from "../cli/support.ts";
import { makeProject, plugin, tool } from "../support/project.ts";
import { DENO, REPO, textOf } from "../support/toolbay.ts";

const work = realpathSync(mkdtempSync(join(tmpdir(), "toolbay-package-")));
const sources = {};

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });

/** A user's environment: nothing of `npm run` or of the checkout, but this machine's way to a registry. */
function isolate(project, prefix) {
  const { env } = project;
  for (const name of Object.keys(env)) if (/^npm_/.test(name)) delete env[name];
  const path = env.PATH.split(delimiter).filter((dir) => !dir.includes("node_modules"));
  Object.assign(env, {
    PATH: [join(prefix, "bin"), ...path].join(delimiter),
    npm_config_prefix: prefix,
    npm_config_update_notifier: "false",
    npm_config_cache: join(work, "cache"),
    npm_config_registry: run(REPO, "npm", "config", "get", "registry").trim(),
  });
}

// From a copy of the working tree, since packing builds and would empty the checkout's dist/.
before(() => {
  const repo = join(work, "repo");
  const files = run(REPO, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(REPO, name)))) {
    cpSync(join(REPO, file), join(repo, file));
  }
  run(repo, "git", "init");
  run(repo, "git", "add", "--all");
  run(
    repo,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-m",
    "Copy",
  );
  symlinkSync(join(REPO, "node_modules"), join(repo, "node_modules"), "junction");
  mkdirSync(join(work, "packed"));
  run(repo, "npm", "pack", "--pack-destination", join(work, "packed"), "--cache", join(work, "cache"));
  sources.tarball = join(work, "packed", readdirSync(join(work, "packed"))[0]);
  sources.git = `git+${pathToFileURL(repo)}`;
});

after(() => rmSync(work, { recursive: true, force: true }));

test("the tarball holds the build and the manual, and no source", () => {
  const files = run(work, "tar", "-tzf", sources.tarball).trim().split("\n");
  assert.deepEqual(
    files.filter((file) => !/^package\/(dist\/|docs\/|[^/]+\.md$|LICENSE)/.test(file)).sort(),
    ["package/config/toolbay.schema.json", "package/package.json"],
  );
});

for (const [source, isGlobal] of [
  ["tarball", false],
  ["tarball", true],
  ["git", false],
  ["git", true],
]) {
  test(`from ${source}, ${isGlobal ? "globally" : "as a dev dependency"}`, async (t) => {
    const project = makeProject(t, { "Assets/.keep": "", "ProjectSettings/.keep": "" }, "내 게임");
    const prefix = join(project.home, "prefix");
    mkdirSync(join(prefix, "lib"), { recursive: true });
    isolate(project, prefix);
    const sh = async (line) => {
      const { code, output } = await shell(project, line);
      assert.equal(code, 0, `${line}\n${output}`);
      return output;
    };
    const toolbay = (words) => sh(`${isGlobal ? "toolbay" : "npx --no-install toolbay"} ${words}`);

    if (!isGlobal) project.write("package.json", { private: true });
    const how = isGlobal ? `--global${source === "git" ? " --install-links" : ""}` : "--save-dev";
    assert.match(await sh(`npm install ${how} "${sources[source]}"`), /added \d packages/);
    await toolbay("init --client vscode");
    const created = await toolbay("new shout --style class");

    await t.test("the commands that new prints work", async () => {
      assert.match(printed(created, "Test it"), isGlobal ? /^toolbay / : /^npx --no-install toolbay /);
      assert.equal(await sh(printed(created, "Call it")), "Hello, Ada!\n");
      assert.match(await sh(printed(created, "Test it")), ONE_PASSED);
    });

    await t.test("check and list see both plugins", async () => {
      assert.match(await toolbay("check"), /2 plugins loaded, with 2 tools\. 0 errors, 0 warnings/);
      assert.match(await toolbay("list"), /^hello .*\nshout /);
    });

    await t.test("the client's entry serves, and takes in a save", async (t) => {
      const { command, args } = JSON.parse(project.read(".vscode/mcp.json")).servers.toolbay;
      const client = new Client({ name: "test", version: "1" });
      t.after(() => client.close());
      const expanded = args.map((word) => word.replace("${workspaceFolder}", project.root));
      await client.connect(
        new StdioClientTransport({ command, args: expanded, env: project.env, stderr: "ignore" }),
      );
      project.write("plugins/hello.ts", project.read("plugins/hello.ts").replace("Hello,", "Welcome,"));
      assert.equal(textOf(await client.callTool({ name: "hello", arguments: {} })), "Welcome, world!");
    });

    await t.test("the types resolve, and take in the editor's tools", async () => {
      await startUnity(project, { tools: [{ name: "play", run: () => null }] });
      await toolbay("types");
      await toolbay("doctor");
      assert.equal((await tsc(project, "--skipLibCheck false")).output, "");
      project.write("plugins/typo.ts", plugin(tool("typo", '(_, ctx) => ctx.editor.call("plya")')));
      assert.match((await tsc(project)).output, /^plugins\/typo\.ts.*"plya"/);
      assert.equal(existsSync(project.path("node_modules")), !isGlobal);
    });

    const installed = isGlobal
      ? join(prefix, "lib/node_modules/toolbay")
      : project.path("node_modules/toolbay");
    await t.test("run by Deno, new prints a command that tests on Deno", async () => {
      const made = await sh(
        `"${DENO}" run -A --node-modules-dir=manual "${installed}/dist/cli.js" new other`,
      );
      assert.match(await sh(printed(made, "Test it")), /\b1 passed/);
    });

    if (isGlobal) return;
    await t.test("the new test runs under the runtimes' own commands", async () => {
      const tsx = import.meta.resolve("tsx");
      for (const type of ["commonjs", "module"]) {
        await sh(`npm pkg set type=${type}`);
        assert.match(await sh(`node --import "${tsx}" --test plugins/shout.test.ts`), ONE_PASSED);
      }
      assert.match(await sh(`"${DENO}" test -A plugins/shout.test.ts`), ONE_PASSED);
    });
  });
}
