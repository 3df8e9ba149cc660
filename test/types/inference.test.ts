import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import process from "node:process";
import { test } from "node:test";
import { REPO } from "../support/toolbay.ts";

test("argument, option and result types are inferred from each kind of schema", () => {
  const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "test/types"], {
    cwd: REPO,
  });
  assert.deepEqual([`${tsc.stdout}`, tsc.status], ["", 0]);
});
