/** Records plugins/_recordings again, after a change to the example's C#: node --import tsx test/cli/record-example.ts */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { makeProject } from "../support/project.ts";
import { cli, REPO } from "../support/toolbay.ts";
import { startUnity } from "./support.ts";

test("records find_missing_scripts against the simulator", async (t) => {
  const project = makeProject(t, { "config/toolbay.json": { pluginDirs: [`${REPO}plugins`] } });
  await startUnity(project, {
    evaluate: (code) => ({
      scene: "Main",
      gameObjects: ["Level/Door", ...(code.includes("!true") ? ["Level/Hidden/Trap"] : [])],
    }),
  });
  for (const args of ["{}", '{"includeInactive":false}']) {
    assert.equal(
      (await cli(project, ["call", "find_missing_scripts", args, "--record", "new.json"])).code,
      0,
    );
  }
  const note = "Recorded from toolbay's PipelineSimulator, not from Unity: the scene is made up.";
  const recording = { note, ...JSON.parse(project.read("new.json")) };
  writeFileSync(
    `${REPO}plugins/_recordings/find-missing-scripts.json`,
    `${JSON.stringify(recording, null, 2)}\n`,
  );
});
