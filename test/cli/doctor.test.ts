import assert from "node:assert/strict";
import { test } from "node:test";
import { answering, makeProject } from "../support/project.ts";
import { cli, DENO } from "../support/toolbay.ts";
import { startUnity } from "./support.ts";

const HEALTHY = { "plugins/a.ts": answering("a", "A") };
const entry = (fields) => ({ ".mcp.json": { mcpServers: { toolbay: fields } } });

async function doctor(project, options) {
  const { stdout, code } = await cli(project, ["doctor", "--json"], options);
  return { ...JSON.parse(stdout), code };
}

test("with every link whole, says so in order", async (t) => {
  const project = makeProject(t, { ...HEALTHY, "config/toolbay.json": { denoPath: DENO } });
  await startUnity(project);
  await cli(project, ["init", "--client", "claude", "--client", "codex"]);
  const { ok, checks, code } = await doctor(project);
  assert.deepEqual([ok, code], [true, 0]);
  const links = ["runtime", "config", "plugins", "deno", "editor", "clients", "clients"];
  assert.deepEqual(
    checks.map(({ status, link }) => [status, link]),
    links.map((link) => ["ok", link]),
  );
});

test("an empty folder is not broken, and gets its next steps", async (t) => {
  const { stdout, code } = await cli(makeProject(t), ["doctor"]);
  assert.equal(code, 0);
  assert.match(stdout, /Fix: Run toolbay new.*skip +editor.*Fix: Run toolbay init --client/s);
});

for (const [link, files, message, fix] of [
  ["config", { "config/toolbay.json": '{\n"pluginDir": [] }' }, /toolbay\.json:2/, /"pluginDirs"/],
  ["plugins", { "plugins/b.ts": 'import "absent";' }, /plugins\/b\.ts:1.*absent/, /Install the package/],
  ["plugins", { "plugins/b.ts": "}" }, /plugins\/b\.ts:1.*Unexpected/, /Mend plugins\/b\.ts/],
  ["deno", { "config/toolbay.json": { denoPath: "no/deno" } }, /not found at no\/deno/, /Install it/],
  ["deno", { "config/toolbay.json": { denoPath: "plugins/a.ts" } }, /is not Deno 2/, /denoPath/],
  ["editor", { "Assets/a": "", "ProjectSettings/a": "" }, /offline/, /Open that project in Unity/],
  ["clients", { ".mcp.json": "{ oops" }, /\.mcp\.json:1.*Invalid JSON/, /double quotes/],
  ["clients", entry({}), /has no command/, /init --client claude/],
  ["clients", entry({ command: "absent-program", args: ["serve"] }), /absent-program.*not found/, /init/],
  ["clients", entry({ command: "./plugins", args: ["serve"] }), /starts .*plugins.*not found/, /init/],
  [
    "clients",
    entry({ command: "node", args: ["moved/cli.js", "serve"] }),
    /moved\/cli\.js.*not exist/,
    /init/,
  ],
  ["clients", entry({ command: "node", args: ["serve", "--project", ".."] }), /another folder/, /init/],
]) {
  test(`names the broken link: ${link}, ${message.source}`, async (t) => {
    const { checks, code } = await doctor(makeProject(t, { ...HEALTHY, ...files }));
    const failures = checks.filter(({ status }) => status === "fail");
    assert.deepEqual([code, failures.map((failure) => failure.link)], [1, [link]]);
    assert.match(failures[0].message, message);
    assert.match(failures[0].fix, fix);
  });
}

test("names an esbuild that does not run", async (t) => {
  const project = makeProject(t, { "not-esbuild": "" });
  const env = { ...project.env, ESBUILD_BINARY_PATH: project.path("not-esbuild") };
  const { checks, code } = await doctor(project, { env });
  assert.equal(code, 1);
  assert.match(checks[0].message, /esbuild does not run/);
});
