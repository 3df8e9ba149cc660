import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Dependants } from "../../src/loader/dependants.ts";

const PATHS = ["a", "b", "c"];

test("each path has the owners whose latest paths include it", () => {
  const step = fc.tuple(fc.nat(2), fc.subarray(PATHS));
  const property = fc.property(fc.array(step), (steps) => {
    const dependants = new Dependants();
    for (const [owner, paths] of steps) dependants.set(owner, paths);
    const latest = [...new Map(steps)];
    for (const path of PATHS) {
      const owners = latest.filter(([, paths]) => paths.includes(path)).map(([owner]) => owner);
      assert.deepEqual(dependants.of(path).sort(), owners.sort());
      assert.equal(dependants.has(path), owners.length > 0);
    }
  });
  fc.assert(property, { seed: 1 });
});
