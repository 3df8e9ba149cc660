import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

test("makes a tool of each preset and each saved text", async (t) => {
  const options = { preset: { licence: "All rights reserved" } };
  const plugin = await loadPlugin(new URL("./snippets.ts", import.meta.url), { options });
  t.after(plugin.close);
  const names = async () => (await plugin.listTools()).map(({ name }) => name);

  await plugin.text("save_snippet", { name: "motto", text: "Ship it" });
  assert.deepEqual(await names(), ["save_snippet", "snippet_licence", "snippet_motto"]);
  assert.equal(await plugin.text("snippet_motto"), "Ship it");

  await plugin.text("save_snippet", { name: "licence" });
  assert.deepEqual(await names(), ["save_snippet", "snippet_motto"]);
});
