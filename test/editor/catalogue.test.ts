import assert from "node:assert/strict";
import { test } from "node:test";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { NAME_PATTERN } from "../../src/api/listing.ts";
import { toCatalogue } from "../../src/editor/catalogue.ts";

test("leaves out an annotation for which a client would refuse the whole list", () => {
  const annotations = { title: 5, readOnlyHint: "true", openWorldHint: null, destructiveHint: true };
  const [{ listing }] = toCatalogue([{ name: "odd", annotations }]);
  assert.deepEqual(ToolSchema.parse(listing).annotations, { destructiveHint: true });
});

test("every tool gets a valid name of its own, whatever the order", () => {
  const names = [
    "a b",
    "a.b",
    "a_b",
    "toolbay_call",
    "3d",
    "도구",
    "장면",
    "",
    "x".repeat(60),
    "x".repeat(61),
  ];
  const listed = (order) => toCatalogue(order.map((name) => ({ name }))).map((tool) => tool.listing.name);
  const given = listed(names);
  assert.equal(new Set(given).size, names.length);
  for (const name of given) assert.match(name, NAME_PATTERN);
  assert.deepEqual(given.slice(2, 5), ["a_b", "editor_toolbay_call", "editor_3d"]);
  assert.deepEqual(listed(names.toReversed()), given.toReversed());
});
