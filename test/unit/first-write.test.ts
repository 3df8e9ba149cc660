import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { test } from "node:test";
import { firstWriteFilter } from "../../src/loader/first-write.ts";
import { makeProject } from "../support/project.ts";

test("of a save in chunks, only the first write starts a reload early", (t) => {
  const { path, write } = makeProject(t);
  const isFirstWrite = firstWriteFilter();
  const writeAt = (ms, text) => {
    write("a.ts", text);
    utimesSync(path("a.ts"), new Date(ms), new Date(ms));
    return isFirstWrite(path("a.ts"));
  };
  assert.equal(isFirstWrite(path("a.ts")), false, "a missing file");
  assert.equal(writeAt(5000, ""), false, "the truncation");
  assert.equal(writeAt(5001, "first"), true);
  assert.equal(writeAt(5020, "first second"), false, "a later chunk");
  assert.equal(isFirstWrite(path("a.ts")), false, "a read");
  assert.equal(writeAt(6000, "the next save"), true);
});
