import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

// Recorded by `toolbay call --record` from toolbay's simulator, not from Unity.
const recording = new URL("./_recordings/find-missing-scripts.json", import.meta.url);

test("counts the objects that have a missing script", async (t) => {
  const plugin = await loadPlugin(new URL("./find-missing-scripts.ts", import.meta.url), { recording });
  t.after(plugin.close);

  assert.deepEqual(await plugin.json("find_missing_scripts"), {
    scene: "Main",
    count: 2,
    gameObjects: ["Level/Door", "Level/Hidden/Trap"],
  });
  assert.deepEqual(await plugin.json("find_missing_scripts", { includeInactive: false }), {
    scene: "Main",
    count: 1,
    gameObjects: ["Level/Door"],
  });
});
