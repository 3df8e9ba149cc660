import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Registry } from "../../src/registry/registry.ts";

const OWNERS = ["a", "b", "c"].map((id) => ({ id, rank: 0 }));
const names = fc.subarray(["w", "x", "y", "z"]);
const step = fc.oneof(
  fc.record({ owner: fc.constantFrom(...OWNERS), names, revision: fc.constantFrom("1", "2") }),
  fc.record({ disabled: names }),
);

test("whatever the order of swaps, the lowest id holds each name and the events replay to the list", () => {
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const replayed = new Set();
    const registry = new Registry(({ events }) => {
      const touched = events.flatMap((event) => event.toolNames ?? event.toolName);
      assert.equal(new Set(touched).size, touched.length, "one swap tells of each tool once");
      for (const { type, toolName, toolNames } of events) {
        if (type === "Refreshed") assert.ok(toolNames.every((name) => replayed.has(name)));
        else if (type === "Removed") assert.ok(replayed.delete(toolName));
        else assert.equal(replayed.size + 1, replayed.add(toolName).size);
      }
    });
    const claims = new Map();
    let off = [];
    for (const { owner, names, revision, disabled } of steps) {
      if (disabled) {
        off = disabled;
        registry.setFilter(({ listing }) => !disabled.includes(listing.name));
      } else {
        claims.set(owner, names);
        const offer = (name) => ({
          kind: "tool",
          groups: [],
          listing: { name, inputSchema: { type: "object" } },
        });
        registry.swap(
          owner,
          names.map((name) => ({ owner, revision, offer: offer(name) })),
        );
      }
      const expected = [...new Set([...claims.values()].flat())].filter((name) => !off.includes(name)).sort();
      assert.deepEqual(
        registry.list("tool").map(({ name }) => name),
        expected,
      );
      assert.deepEqual([...replayed].sort(), expected);
      for (const name of expected) {
        assert.equal(
          registry.get(`tool ${name}`).owner,
          OWNERS.find((each) => claims.get(each)?.includes(name)),
        );
      }
    }
  });
  fc.assert(property, { seed: 2027, numRuns: 200 });
});
