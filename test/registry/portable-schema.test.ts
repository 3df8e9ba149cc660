import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import fc from "fast-check";
import { portableSchema } from "../../src/registry/portable-schema.ts";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const text = { type: "string" };
const number = { type: "number" };
const fieldFor = (schema, rest = {}) => portableSchema(object({ x: schema }, rest)).properties.x;

test("a plain schema is published as it is, less $schema", () => {
  const plain = object(
    { a: { ...text, description: "A" } },
    { required: ["a"], additionalProperties: false },
  );
  assert.deepEqual(portableSchema({ $schema: "http://json-schema.org/draft-07/schema#", ...plain }), plain);
});

test("objects gain properties, arrays gain items, and boolean schemas go", () => {
  assert.deepEqual(portableSchema({}), object({}));
  assert.deepEqual(fieldFor({ type: "object" }), object({}));
  assert.deepEqual(fieldFor({ type: ["array", "null"] }), { type: ["array", "null"], items: {} });
  assert.deepEqual(fieldFor(true), {});
  assert.deepEqual(fieldFor(false), { not: {} });
});

test("fields and values that are spelt like keywords are kept", () => {
  const schema = JSON.parse(
    '{"type":"object","properties":{"$schema":{},"id":{"default":{"$ref":"x"}},"__proto__":{"type":"string"}}}',
  );
  assert.equal(JSON.stringify(portableSchema(schema)), JSON.stringify(schema));
});

test("a tuple of either draft gets one form", () => {
  const pair = { type: "array", prefixItems: [text, number], items: { anyOf: [text, number] }, maxItems: 2 };
  assert.deepEqual(fieldFor({ type: "array", items: [text, number], additionalItems: false }), pair);
  assert.deepEqual(fieldFor({ type: "array", prefixItems: [text, number], items: false }), pair);
});

test("a root union shows its fields merged", () => {
  const shape = (kind, size, rest) =>
    object({ kind: { const: kind }, [size]: number }, { required: ["kind", size], ...rest });
  const kind = { type: "string", enum: ["ball", "cube"] };
  const closed = { additionalProperties: false };
  assert.deepEqual(
    portableSchema({ oneOf: [shape("ball", "radius", closed), shape("cube", "side", closed), text] }),
    object({ kind, radius: number, side: number }, { required: ["kind"], ...closed }),
  );
  const open = portableSchema({ anyOf: [shape("ball", "radius"), shape("cube", "side")] });
  assert.deepEqual(open.properties.side, { anyOf: [number, {}] });
});

test("a root intersection shows all its fields", () => {
  const parts = [object({ a: text }, { required: ["a"] }), object({ b: number }, { required: ["b"] })];
  assert.deepEqual(
    portableSchema({ allOf: parts }),
    object({ a: text, b: number }, { required: ["a", "b"] }),
  );
});

test("references are written out, however they are spelt", () => {
  const $defs = { "List<a/b>": { ...text, $anchor: "word", $id: "urn:word" } };
  for (const $ref of ["#/$defs/List<a~1b>", "#/$defs/List%3Ca~1b%3E", "#word", "urn:word"]) {
    assert.deepEqual(fieldFor({ $ref, description: "Mine" }, { $defs }), { ...text, description: "Mine" });
  }
});

test("a recursive reference stays, under a name that is a valid URI", () => {
  const tree = ($ref, leaf) => object({ leaf, next: { $ref } });
  const definitions = {
    "Tree<T>": tree("#/definitions/Tree<T>", { $ref: "#/definitions/leaf" }),
    leaf: text,
  };
  const published = tree("#/$defs/Tree_T_", text);
  assert.deepEqual(portableSchema({ $ref: "#/definitions/Tree<T>", definitions }), {
    ...published,
    $defs: { Tree_T_: published },
  });
});

test("keywords that a client could not compile are left out", () => {
  const broken = { ...text, pattern: "\\_", required: true, enum: [], exclusiveMinimum: true, id: "x" };
  assert.deepEqual(fieldFor(broken), text);
});

test("what cannot be made safe is refused, with the reason", () => {
  const doubling = Array.from({ length: 40 }, (_, level) => {
    const next = level < 39 ? { $ref: `#/$defs/${level + 1}` } : text;
    return object({ left: next, right: next });
  });
  const nest = (wrap, levels) => Array.from({ length: levels }).reduce(wrap, text);
  const cases = [
    [{ type: "array" }, /does not describe an object/],
    [{ anyOf: [text, number] }, /does not describe an object/],
    [object({ x: { $ref: "https://example.com/x.json" } }), /refers to "https:/],
    [object({ x: { $ref: "#/$defs/constructor" } }, { $defs: {} }), /does not contain/],
    [object({ x: { type: "text" } }), /type "text" at #\/properties\/x/],
    [object({ x: "string" }), /"string" at #\/properties\/x/],
    [object({ x: { $ref: { toString: 1 } } }), /needs a string/],
    [{ anyOf: [{ $ref: "#" }] }, /as itself/],
    [{ $ref: "#/$defs/0", $defs: { ...doubling } }, /grows by more than/],
    [object({ x: nest((inner) => ({ prefixItems: [inner], items: false }), 60) }), /grows by more than/],
    [nest((x) => object({ x }), 5000), /nested more than/],
  ];
  for (const [schema, message] of cases) {
    assert.throws(() => portableSchema(schema), { code: "SCHEMA_NOT_PORTABLE", message });
  }
});

// Few names and few values, so that generated values often fit generated schemas.
const name = fc.constantFrom("a", "b", "c");
const scalar = fc.constantFrom("x", "y", 0, 1.5, true, null);
const fieldsOf = (member) => fc.dictionary(name, member, { noNullPrototype: true });
const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 2 }, scalar, fc.array(tie("value"), { maxLength: 3 }), fieldsOf(tie("value"))),
}));
const { root } = fc.letrec((tie) => {
  const part = tie("part");
  const list = (member) => fc.array(member, { minLength: 1, maxLength: 3 });
  const logic = (member) =>
    fc.oneof(
      ...["anyOf", "oneOf", "allOf"].map((keyword) => list(member).map((parts) => ({ [keyword]: parts }))),
      some({ not: member }),
      fc.tuple(member, member).map(([condition, other]) => ({ if: condition, else: other })),
    );
  const member = fc.oneof({ arbitrary: part, weight: 5 }, fc.constant({ $ref: "#" }));
  const record = some({
    type: fc.constant("object"),
    properties: fieldsOf(member),
    required: fc.uniqueArray(name, { maxLength: 1 }),
    additionalProperties: part,
  });
  const leaf = fc.oneof(
    fc.boolean(),
    some({ type: fc.constantFrom("string", "number", "array", "object", ["array", "null"]) }),
    some({ const: scalar }),
    fc.constant({ $ref: "#/$defs/shared" }),
  );
  const array = some({ type: fc.constant("array"), prefixItems: list(part), items: member });
  return {
    part: fc.oneof({ maxDepth: 2 }, leaf, record, array, logic(part)),
    root: fc.tuple(fc.oneof(record, fc.constant({})), fc.oneof(logic(record), logic(part))),
  };
});

function assertPortable(schema) {
  assert.equal(typeof schema, "object");
  assert.equal(schema.$schema, undefined);
  assert.ok([undefined, "#/$defs/root"].includes(schema.$ref));
  const types = [schema.type].flat();
  if (types.includes("object")) assert.ok(schema.properties);
  if (types.includes("array")) assert.ok(schema.items && !Array.isArray(schema.items));
  const {
    properties = {},
    $defs = {},
    additionalProperties,
    anyOf,
    oneOf,
    allOf,
    prefixItems,
    items,
  } = schema;
  const parts = [anyOf, oneOf, allOf, prefixItems, items, schema.not, schema.if, schema.else];
  parts.push(Object.values(properties), Object.values($defs), additionalProperties || undefined);
  for (const part of parts.flat()) if (part !== undefined) assertPortable(part);
}

test("a generated schema's published form keeps the rules and accepts what it accepts", () => {
  const accepts = (schema) => {
    const validator = new Validator(JSON.parse(JSON.stringify(schema)), "2020-12");
    return (sample) => validator.validate(sample).valid;
  };
  const ajv = new AjvJsonSchemaValidator();
  let accepted = 0;
  const property = fc.property(
    root,
    fc.array(fieldsOf(value), { minLength: 30, maxLength: 30 }),
    (parts, samples) => {
      const shared = { type: ["string", "array"] };
      const $schema = "https://json-schema.org/draft/2020-12/schema";
      const schema = { $schema, ...parts[0], ...parts[1], $defs: { shared } };
      const fitting = samples.filter(accepts(schema));
      let published;
      try {
        published = portableSchema(schema);
      } catch (error) {
        assert.match(error.message, /does not describe an object/);
        return assert.deepEqual(fitting, []);
      }
      assertPortable(published);
      assert.equal(published.type, "object");
      for (const keyword of ["anyOf", "oneOf", "allOf", "not", "$ref"]) assert.ok(!(keyword in published));
      assert.deepEqual(fitting.filter(accepts(published)), fitting);
      // The SDK's client reads every schema as draft 7.
      const inClient = ajv.getValidator(published);
      for (const sample of fitting) assert.ok(inClient(sample).valid, JSON.stringify(sample));
      accepted += fitting.length;
    },
  );
  fc.assert(property, { seed: 5, numRuns: 300 });
  assert.ok(accepted > 1000, `only ${accepted} values fitted`);
});
