import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { denoProject, giving } from "../support/deno.ts";
import { answering } from "../support/project.ts";
import { DENO, REPO } from "../support/toolbay.ts";

test("deno task serve runs from source, reloads, and prints nothing but the protocol", async (t) => {
  const project = await denoProject(t, (modules) => {
    modules.npm({ name: "word", version: "1.0.0" }, { "index.js": 'module.exports = "npm";' });
    return {
      "plugins/plain.ts": answering("plain", "one"),
      "plugins/local.ts": answering("local", "restricted"),
      "plugins/node.ts": giving("node", '"Deno" in globalThis'),
      "plugins/restricted.ts": giving("restricted", "word", 'import word from "npm:word";'),
      "config/toolbay.json": {
        plugins: {
          node: { runtime: "node" },
          restricted: { permissions: {} },
          local: { permissions: { read: true } },
        },
      },
    };
  });
  const child = spawn(DENO, ["task", "serve", "--project", project.root], {
    cwd: REPO,
    env: project.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const closed = once(child, "close");
  project.defer(() => child.stdin.end() && closed);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function ask(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    for (;;) {
      const { id, result } = JSON.parse((await lines.next()).value);
      if (id) return result;
    }
  }
  const call = async (name) => (await ask("tools/call", { name })).content[0].text;

  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  assert.deepEqual(
    [await call("plain"), await call("node"), await call("restricted")],
    ["one", "false", "npm"],
  );
  assert.equal(await call("local"), "restricted");
  project.write("plugins/plain.ts", answering("plain", "two"));
  assert.equal(await call("plain"), "two");
  child.stdin.end();
  assert.deepEqual(await closed, [0, null]);
});
