import assert from "node:assert/strict";
import { test } from "node:test";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { toCatalogue } from "../../src/editor/catalogue.ts";

test("leaves out an annotation for which a client would refuse the whole list", () => {
  const annotations = { title: 5, readOnlyHint: "true", openWorldHint: null, destructiveHint: true };
  const [{ listing }] = toCatalogue([{ name: "odd", annotations }]);
  assert.deepEqual(ToolSchema.parse(listing).annotations, { destructiveHint: true });
});
