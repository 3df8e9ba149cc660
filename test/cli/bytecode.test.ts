import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { Script } from "node:vm";
import { REPO } from "../support/toolbay.ts";

// V8 drops a recording without a word, and then only the benchmark shows it.
test("V8 accepts the bytecode that the build recorded", () => {
  const file = `${REPO}dist/cli-bundle.cjs`;
  const source = `(function (require, importMetaUrl) {${readFileSync(file, "utf8")}\n})`;
  const cachedData = readFileSync(`${file}.${process.versions.v8}`);
  assert.equal(new Script(source, { cachedData }).cachedDataRejected, false);
});
