import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import process from "node:process";
import { test } from "node:test";
import { promisify } from "node:util";
import { startHttp } from "../mcp/support.ts";
import { makeProject } from "../support/project.ts";
import { REPO } from "../support/toolbay.ts";

const RUNNER = `${REPO}node_modules/@modelcontextprotocol/conformance/dist/index.js`;

const LEFT_OUT = {
  "tools-call-sampling": "the specification has deprecated sampling",
  "json-schema-2020-12": "it wants $schema and $defs published, and portable schemas remove both",
  "server-sse-polling": "it wants a server that drops a stream in mid-call and replays it later",
};

test("the official server scenarios", async (t) => {
  assert.ok(
    Number.parseInt(process.versions.node, 10) >= 22,
    "The conformance runner needs Node 22 or later",
  );
  const project = makeProject(t, {
    "config/toolbay.json": { pluginDirs: [`${REPO}test/conformance/plugins`] },
  });
  const run = (...words) => promisify(execFile)(process.execPath, [RUNNER, ...words], { cwd: project.home });
  const { url } = await startHttp(project, ["--no-auth"]);
  const scenarios = (await run("list", "--server")).stdout.match(/(?<=^ {2}- )\S+/gm);
  assert.deepEqual(
    Object.keys(LEFT_OUT).filter((name) => !scenarios.includes(name)),
    [],
  );

  for (const scenario of scenarios) {
    await t.test(scenario, { skip: LEFT_OUT[scenario] }, async () => {
      const { stdout } = await run("server", "--url", url, "--scenario", scenario).catch(
        (failure) => failure,
      );
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    });
  }
});
