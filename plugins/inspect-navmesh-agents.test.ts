import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

type Report = { violations: object[]; changedSinceLastCall: boolean };

test("reports agents over the limits, and notices when that changes", async (t) => {
  const guard = { gameObject: "Level/Guard", speed: 8, radius: 0.5 };
  const plugin = await loadPlugin(new URL("./inspect-navmesh-agents.ts", import.meta.url), {
    editor: { evaluate: () => [guard, { gameObject: "Level/Cat", speed: 2, radius: 0.2 }] },
  });
  t.after(plugin.close);

  const before = await plugin.json<Report>("inspect_navmesh_agents");
  assert.deepEqual(before.violations, [{ gameObject: "Level/Guard", issues: ["speed 8 is over 6"] }]);
  assert.equal(before.changedSinceLastCall, false);

  guard.speed = 5;
  const after = await plugin.json<Report>("inspect_navmesh_agents");
  assert.deepEqual(after.violations, []);
  assert.equal(after.changedSinceLastCall, true);
});
