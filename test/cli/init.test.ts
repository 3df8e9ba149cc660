import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLIENT_NAMES, CLIENTS } from "../../src/cli/clients/catalog.ts";
import { launchOf, readEntry } from "../../src/cli/clients/client-file.ts";
import { makeProject } from "../support/project.ts";
import { cli, DENO, HOST, REPO, textOf } from "../support/toolbay.ts";

const init = (project, names = CLIENT_NAMES) =>
  cli(project, ["init", ...names.flatMap((name) => ["--client", name])]);

function snapshot(project) {
  const files = readdirSync(project.root, { recursive: true }).filter((file) =>
    lstatSync(project.path(file)).isFile(),
  );
  return files.map((file) => [file, project.read(file), statSync(project.path(file)).mtimeMs]);
}

/** Starts a client's entry as that client would, in a folder that is not the project. */
async function assertAnswers(project, name, expansion = project.root) {
  const launch = launchOf(readEntry(project.root, CLIENTS[name]), expansion, CLIENTS[name]);
  const client = new Client({ name: "test", version: "1" });
  project.defer(() => client.close());
  await client.connect(
    new StdioClientTransport({ ...launch, cwd: project.home, env: project.env, stderr: "ignore" }),
  );
  assert.equal(textOf(await client.callTool({ name: "hello" })), "Hello, world!");
  await client.close();
}

test("from a checkout, every client's entry answers, and a second run changes nothing", async (t) => {
  const project = makeProject(t, { ".gitignore": "Library/\r\nTemp/" }, "내 $& 'game'");
  assert.equal((await init(project)).code, 0);
  const first = snapshot(project);
  assert.equal((await init(project)).code, 0);
  assert.deepEqual(snapshot(project), first);

  assert.equal(project.read(".gitignore"), "Library/\r\nTemp/\r\nconfig/toolbay.local.json\r\n");
  assert.equal(JSON.parse(project.read("config/toolbay.json")).$schema, undefined);
  for (const name of CLIENT_NAMES) {
    const { file, projectVariable } = CLIENTS[name];
    assert.equal(project.read(file).includes(project.root), !projectVariable);
    await assertAnswers(project, name);
  }
});

test("as a dependency, the entry and the config hold no path of this machine", async (t) => {
  const project = makeProject(t);
  mkdirSync(project.path("node_modules"));
  symlinkSync(REPO, project.path("node_modules/toolbay"));
  await init(project, ["claude", "vscode"]);
  assert.deepEqual(JSON.parse(project.read(".vscode/mcp.json")).servers.toolbay.args.slice(-4), [
    "${workspaceFolder}/node_modules/toolbay/dist/cli.js",
    "serve",
    "--project",
    "${workspaceFolder}",
  ]);
  assert.ok(
    existsSync(join(project.path("config"), JSON.parse(project.read("config/toolbay.json")).$schema)),
  );
  await assertAnswers(project, "claude");
  if (HOST !== "node") return;
  project.env.CLAUDE_PROJECT_DIR = project.root;
  await assertAnswers(project, "claude", ".");
});

test("a global install is started by its name", { skip: HOST !== "node" }, async (t) => {
  const project = makeProject(t);
  symlinkSync(`${REPO}dist/cli.js`, join(project.home, "toolbay"));
  project.env.PATH = project.home + delimiter + project.env.PATH;
  await init(project, ["cursor"]);
  assert.equal(readEntry(project.root, CLIENTS.cursor).command, "toolbay");
  await assertAnswers(project, "cursor");
});

test("under Deno, the entry starts Deno", async (t) => {
  const project = makeProject(t);
  mkdirSync(project.path("node_modules"));
  symlinkSync(REPO, project.path("node_modules/toolbay"));
  execFileSync(DENO, ["run", "-A", `${REPO}dist/cli.js`, "init", "--client", "codex"], {
    cwd: project.root,
    env: project.env,
  });
  assert.match(readEntry(project.root, CLIENTS.codex).command, /deno$/);
  await assertAnswers(project, "codex");
});

test("other servers, settings, comments and the way a file is saved all stay", async (t) => {
  const json =
    '\uFEFF// Mine\r\n{\r\n\t"servers": {\r\n\t\t"other": { "command": "x" }, // keep\r\n\t},\r\n}\r\n';
  const toml = '\uFEFF# 설정\r\nseed = 9007199254740993\r\n[mcp_servers.other]\r\ncommand = "x" # keep';
  const project = makeProject(t, {
    "shared.json": json,
    ".vscode/.keep": "",
    ".codex/config.toml": toml,
    ".mcp.json": "",
    "plugins/mine.ts": "",
  });
  symlinkSync(project.path("shared.json"), project.path(".vscode/mcp.json"));
  assert.equal((await init(project)).code, 0);
  assert.equal(project.read("shared.json").replace(/\t\t"toolbay".*?\r\n\t\t\},\r\n/s, ""), json);
  assert.ok(project.read(".codex/config.toml").startsWith(`${toml}\r\n\r\n[mcp_servers.toolbay]\r\n`));
  for (const name of CLIENT_NAMES) assert.ok(readEntry(project.root, CLIENTS[name]).args.includes("serve"));
  assert.deepEqual(readdirSync(project.path("plugins")), ["mine.ts"]);
});

test("an entry that is out of date gets the new command, and keeps its other keys", async (t) => {
  const project = makeProject(t, {
    ".gemini/settings.json": { mcpServers: { toolbay: { command: "old", env: { A: "1" } } } },
    ".codex/config.toml": `[mcp_servers.toolbay] # ours\nargs = [\n  "a]", # old\n  'b',\n]\ncommand = 'old' # why\nenv = { A = "1" }\n\n[mcp_servers.other]\ncommand = "x"\n`,
  });
  const { stdout, code } = await init(project, ["gemini", "codex"]);
  assert.equal(code, 0);
  assert.match(stdout, /replaces the command \["old"/);
  assert.match(project.read(".codex/config.toml"), /# ours.*# why.*command = "x"/s);
  for (const name of ["gemini", "codex"]) {
    assert.equal(readEntry(project.root, CLIENTS[name]).env.A, "1");
    await assertAnswers(project, name);
  }
});

test("a file that cannot be understood is left alone, and the other clients are set up", async (t) => {
  const cases = [
    ["claude", '{ "mcpServers": { ', /\.mcp\.json:1:\d+: Invalid JSON/],
    ["claude", '{ "mcpServers": [] }', /an object for each server/],
    ["claude", '{ "mcpServers": { "toolbay": { "url": "http://localhost:1/mcp" } } }', /over HTTP/],
    ["claude", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
    ["codex", "model = ", /config\.toml:1:\d+/],
    ["codex", 'mcp_servers = { other = { command = "x" } }', /by hand/],
  ];
  for (const [name, contents, message] of cases) {
    const project = makeProject(t, { [CLIENTS[name].file]: contents });
    const { code, stderr } = await init(project, [name, "cursor"]);
    assert.match(stderr, message);
    assert.equal(code, 1);
    assert.equal(project.read(CLIENTS[name].file), `${contents}`);
    assert.ok(readEntry(project.root, CLIENTS.cursor));
  }
});

test("an unknown client changes nothing, and no client still makes a project", async (t) => {
  const project = makeProject(t);
  const { code, stderr } = await init(project, ["claude", "emacs"]);
  assert.deepEqual([code, snapshot(project)], [2, []]);
  assert.match(stderr, /"emacs"[\s\S]*claude, cursor/);
  assert.match((await cli(project, ["init", "--project", "new"])).stdout, /--client/);
  assert.deepEqual(readdirSync(project.path("new")).sort(), [".gitignore", "config", "plugins"]);
});
