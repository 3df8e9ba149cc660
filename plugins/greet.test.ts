import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

test("greets by name, or else the world", async (t) => {
  const plugin = await loadPlugin(new URL("./greet.ts", import.meta.url));
  t.after(plugin.close);

  assert.equal(await plugin.text("greet", { name: "Ada" }), "Hello, Ada");
  assert.equal(await plugin.text("greet"), "Hello, world");
  assert.match(await plugin.error("greet", { name: ["Ada"] }), /INVALID_ARGUMENTS.*name/s);
});
