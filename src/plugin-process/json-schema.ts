import { type IssueFinder, loadValidator } from "../api/issues.ts";
import { isRecord, type JsonSchema, memberOf } from "../api/schema.ts";
import type { Checker } from "./shape.ts";

/** Validates against a hand-written schema, then fills in its defaults. */
export function jsonSchemaChecker(schema: JsonSchema): Checker {
  let findIssues: IssueFinder | undefined;
  return async (value) => {
    findIssues ??= (await loadValidator())(schema);
    const issues = findIssues(value);
    return issues.length > 0 ? { issues } : { value: withDefaults(schema, value) };
  };
}

function withDefaults(schema: unknown, value: unknown): unknown {
  if (!isRecord(schema)) return value;
  if (value === undefined) return structuredClone(schema.default);
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items, item));
  if (!isRecord(value) || !isRecord(schema.properties)) return value;
  const filled = { ...value };
  for (const [name, property] of Object.entries(schema.properties)) {
    const member = withDefaults(property, memberOf(value, name));
    if (member !== undefined) filled[name] = member;
  }
  return filled;
}
