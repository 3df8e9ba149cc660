/** How a value fails to fit a schema, said the same way for a plugin's tool and for an editor's. */
import type { OutputUnit } from "@cfworker/json-schema";
import { clip, type Fault } from "./fault.ts";
import { type JsonSchema, pointerSteps } from "./schema.ts";

const MAX_ISSUES = 20;

/** The validator reports these too ("Property does not match schema"), just before the cause inside them. */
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

export interface Issue {
  path: PropertyKey[];
  message: string;
}

export type IssueFinder = (value: unknown) => Issue[];

/** Loads the JSON Schema validator, which most processes never need. */
export async function loadValidator(): Promise<(schema: JsonSchema) => IssueFinder> {
  const { Validator } = await import("@cfworker/json-schema");
  return (schema) => {
    // It annotates the schema that it is given, and the author's may be frozen or shared.
    const validator = new Validator(JSON.parse(JSON.stringify(schema)), "2020-12", false);
    return (value) =>
      validator
        .validate(value)
        .errors.filter(({ keyword }) => !ENCLOSING.has(keyword))
        .map(toIssue);
  };
}

export function invalidArguments(name: string, schema: JsonSchema): Fault {
  return {
    code: "INVALID_ARGUMENTS",
    message: `Invalid arguments for ${name}`,
    hint: `Its current schema: ${JSON.stringify(schema)}`,
  };
}

/** The fault, with a line for each field. */
export function withIssues(fault: Fault, issues: Issue[]): Fault {
  const lines = issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => `- ${path.map(String).join(".") || "(root)"}: ${clip(message, 300)}`);
  if (issues.length > MAX_ISSUES) lines.push(`- and ${issues.length - MAX_ISSUES} more`);
  return { ...fault, message: [`${fault.message}:`, ...lines].join("\n") };
}

function toIssue({ keyword, instanceLocation, error }: OutputUnit): Issue {
  const path = pointerSteps(decodeURIComponent(instanceLocation));
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { path: [...path, missing], message: "Required, but missing" };
  return { path, message: keyword === "false" ? "Not allowed here" : error };
}
