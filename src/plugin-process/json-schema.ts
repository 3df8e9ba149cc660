import type { OutputUnit, Validator } from "@cfworker/json-schema";
import { isRecord, type JsonSchema } from "../api/schema.ts";
import type { Checker, Issue } from "./shape.ts";

/** Validates against a hand-written schema, then fills in its defaults. */
export function jsonSchemaChecker(schema: JsonSchema): Checker {
  let validator: Validator | undefined;
  return async (value) => {
    // The validator annotates the schema that it is given, and the author's may be frozen or shared.
    validator ??= new (await import("@cfworker/json-schema")).Validator(
      JSON.parse(JSON.stringify(schema)),
      "2020-12",
      false,
    );
    const { valid, errors } = validator.validate(value);
    return valid ? { value: withDefaults(schema, value) } : { issues: rootCauses(errors).map(toIssue) };
  };
}

/** The validator also reports each enclosing keyword ("Property does not match schema"), just before. */
function rootCauses(errors: OutputUnit[]): OutputUnit[] {
  return errors.filter(({ keyword }) => !ENCLOSING.has(keyword));
}

const ENCLOSING = new Set([
  "$ref",
  "allOf",
  "properties",
  "patternProperties",
  "additionalProperties",
  "unevaluatedProperties",
  "items",
  "prefixItems",
]);

function toIssue({ keyword, instanceLocation, error }: OutputUnit): Issue {
  const path = instanceLocation
    .split("/")
    .slice(1)
    .map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { path: [...path, missing], message: "Required, but missing" };
  return { path, message: keyword === "false" ? "Not allowed here" : error };
}

function withDefaults(schema: unknown, value: unknown): unknown {
  if (!isRecord(schema)) return value;
  if (value === undefined) return structuredClone(schema.default);
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items, item));
  if (!isRecord(value) || !isRecord(schema.properties)) return value;
  const filled = { ...value };
  for (const [name, property] of Object.entries(schema.properties)) {
    const member = withDefaults(property, Object.hasOwn(value, name) ? value[name] : undefined);
    if (member !== undefined) filled[name] = member;
  }
  return filled;
}
