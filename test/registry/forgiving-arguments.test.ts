import assert from "node:assert/strict";
import { test } from "node:test";
import { forgiveArguments } from "../../src/registry/forgiving-arguments.ts";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const text = { type: "string" };
const number = { type: "number" };
const numbers = { type: "array", items: number };
const forgiven = (x, schema) => forgiveArguments(Object.freeze({ x }), object({ x: schema })).x;

test("a string is converted where the schema excludes strings", () => {
  const cases = [
    ["-1.5e2", number, -150],
    ["3.4e38", number, 3.4e38],
    ["7", { type: ["integer", "null"] }, 7],
    ["false", { type: "boolean" }, false],
    ["2", { enum: [1, 2] }, 2],
    ["2", { anyOf: [{ const: 2 }, { type: "null" }] }, 2],
    ["2", { allOf: [{ minimum: 1 }, number] }, 2],
    ['[1, "2"]', numbers, [1, 2]],
    [["1", "1"], { prefixItems: [text, number] }, ["1", 1]],
    [["1", "1"], { items: [text], additionalItems: number }, ["1", 1]],
    ['{"n": "1", "s": "1"}', object({ n: number, s: text }), { n: 1, s: "1" }],
    [
      { n1: "1", s: "true" },
      { patternProperties: { "^n": number }, additionalProperties: { type: "boolean" } },
      { n1: 1, s: true },
    ],
    [{ n: "1" }, { anyOf: [object({ n: number }), { type: "null" }] }, { n: 1 }],
  ];
  for (const [sent, schema, expected] of cases) assert.deepEqual(forgiven(sent, schema), expected);
});

test("a string stays where it may be meant, or would change its meaning", () => {
  const cases = [
    ["007", text],
    ["007", number],
    ["7", {}],
    ["7", { type: ["number", "string"] }],
    ["7", { anyOf: [number, text] }],
    ["7", { enum: [7, "seven"] }],
    ["", number],
    ["0x10", number],
    ["1", { type: "boolean" }],
    ["{}", numbers],
    ["1e999", number],
    ["9007199254740993", { type: "integer" }],
    ["[9007199254740993]", numbers],
  ];
  for (const [sent, schema] of cases) assert.equal(forgiven(sent, schema), sent);
});

test("in a union, the branch that the arguments name decides", () => {
  const branch = (kind, fields) => object({ kind: { const: kind }, ...fields }, { required: ["kind"] });
  const schema = { oneOf: [branch("a", { id: number }), branch("b", { id: text }), branch("c", {})] };
  assert.deepEqual(forgiveArguments({ kind: "a", id: "1" }, schema), { kind: "a", id: 1 });
  assert.deepEqual(forgiveArguments({ kind: "b", id: "1" }, schema), { kind: "b", id: "1" });
  assert.deepEqual(forgiveArguments({ kind: "c", id: "1" }, schema), { kind: "c", id: "1" });
});

test("references are followed, and circular ones end", () => {
  const list = object({ n: { $ref: "#/$defs/n" }, next: { $ref: "#" } }, { $defs: { n: number } });
  assert.deepEqual(forgiveArguments({ next: { next: '{"n":"1"}' } }, list), { next: { next: { n: 1 } } });
  assert.deepEqual(forgiveArguments({ n: "1" }, { anyOf: [{ $ref: "#" }, { $ref: "#" }] }), { n: "1" });
  const deep = Array.from({ length: 50_000 }).reduce((next) => ({ next }), {});
  assert.equal(forgiveArguments(deep, list), deep);
});

test("wait_for_previous is dropped unless the tool declares it", () => {
  const args = Object.freeze({ wait_for_previous: true });
  assert.deepEqual(forgiveArguments(args, object({})), {});
  assert.equal(forgiveArguments(args, { allOf: [object({ wait_for_previous: {} })] }), args);
});

test("missing arguments mean {}, and those sent as JSON text are read", () => {
  const schema = object({ n: number });
  for (const args of [undefined, null, "{}"]) assert.deepEqual(forgiveArguments(args, schema), {});
  for (const args of ["[1]", "n=1", 5]) assert.equal(forgiveArguments(args, schema), args);
});

test("a field called __proto__ stays a field", () => {
  const result = forgiveArguments(JSON.parse('{"__proto__":"{\\"a\\":1}"}'), {
    additionalProperties: object({}),
  });
  assert.equal(JSON.stringify(result), '{"__proto__":{"a":1}}');
  assert.equal(result.a, undefined);
});
