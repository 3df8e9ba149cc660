/** Which plain keywords can be published. One that a client cannot compile can cost a server its whole list. */
import { isRecord, type JsonSchema } from "../api/schema.ts";
import { regExpOf } from "./schema-parts.ts";

export const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

/** They name the schema or its parts, and mean nothing once references are resolved. */
export const NAMING = new Set(
  "$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $async $defs definitions".split(" "),
);

/** They describe a value and refuse none. */
export const ANNOTATIONS = new Set(
  "title description default examples deprecated readOnly writeOnly $comment".split(" "),
);

type Check = (value: unknown, schema: JsonSchema) => boolean;

const each = (keywords: string, check: Check): [string, Check][] =>
  keywords.split(" ").map((keyword) => [keyword, check]);

const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.every((name) => typeof name === "string");

const CHECKS = new Map<string, Check>([
  // What these mean depends on the layout of the rest, which publishing changes.
  ...each("unevaluatedProperties unevaluatedItems maxContains $dynamicRef $recursiveRef", () => false),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", Number.isFinite),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties", Number.isInteger),
  ...each("title description format", (value) => typeof value === "string"),
  ...each(
    "dependencies dependentRequired",
    (value) => isRecord(value) && Object.values(value).every(isNames),
  ),
  ["required", isNames],
  ["enum", (value) => Array.isArray(value) && value.length > 0],
  ["pattern", (value) => regExpOf(value) !== undefined],
  ["uniqueItems", (value) => typeof value === "boolean"],
  ["nullable", (value, schema) => value === true && schema.type !== undefined],
]);

export function isPublishable(keyword: string, schema: JsonSchema): boolean {
  return CHECKS.get(keyword)?.(schema[keyword], schema) ?? true;
}
