import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { makeProject } from "../support/project.ts";
import { REPO } from "../support/toolbay.ts";

const ZOD = pathToFileURL(createRequire(import.meta.url).resolve("zod")).href;

// A spare ignores a warm-up that fails, and would only be slower for it.
for (const [library, preloaded] of Object.entries({ valibot: [], Zod: [ZOD] })) {
  test(`a spare's warm-up with ${library} runs round after round, until the spare is taken`, async (t) => {
    const outfile = makeProject(t).path("warm-up.mjs");
    await build({
      entryPoints: [`${REPO}src/plugin-process/warm-up.ts`],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      define: { "import.meta.url": JSON.stringify(pathToFileURL(`${REPO}dist/runtime/main.mjs`)) },
    });
    const { warmUp } = await import(pathToFileURL(outfile).href);
    let rounds = 0;
    await warmUp(preloaded, () => ++rounds > 3);
    assert.equal(rounds, 4);
  });
}
