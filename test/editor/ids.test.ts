import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { attached, UNITY } from "./support/rig.ts";

const properties = {
  cameraInstanceID: { type: "integer" },
  "instance-ids": { type: "array", items: { type: ["integer", "null"] } },
  layerId: { type: "integer" },
  target: {},
  handle: { type: "string" },
  distance: { type: "number" },
};
const tools = [{ name: "look", inputSchema: { type: "object", properties }, run: () => ({}) }];

for (const flavour of Object.keys(UNITY)) {
  test(`${flavour}: a client that checks arguments can give an object's id as a string`, async (t) => {
    const { call, heard, simulator } = await attached(t, flavour, { tools });
    const { inputSchema } = heard.tools[0].find(({ editorName }) => editorName === "look").listing;
    const args = { cameraInstanceID: "9007199254740995", "instance-ids": ["-42", 7] };
    assert.ok(new Validator(structuredClone(inputSchema)).validate(args).valid);
    assert.deepEqual(inputSchema.properties.layerId, properties.layerId);
    await call("look", args);
    const exact = { cameraInstanceID: 9007199254740995n, "instance-ids": [-42, 7] };
    assert.deepEqual(simulator.executions[0].args, exact);
  });

  test(`${flavour}: a rounded id is refused wherever the schema does not ask for a real number`, async (t) => {
    const { call, ran } = await attached(t, flavour, { tools });
    for (const name of ["cameraInstanceID", "target", "handle"]) {
      await assert.rejects(call("look", { [name]: 2 ** 60 }), { code: "INVALID_ARGUMENTS" });
    }
    await call("look", { distance: 1e18 });
    assert.deepEqual(ran(), ["look"]);
  });
}
