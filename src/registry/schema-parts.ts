/** How the parts of a JSON Schema hang together: subschemas and references. */
import { unescape as percentDecode } from "node:querystring";
import { isRecord, type JsonSchema, memberOf, pointerSteps } from "../api/schema.ts";

/** Keywords whose subschemas apply to the very value that their parent applies to. */
export const IN_PLACE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];

/** Every keyword that applies subschemas, and whether it holds one, a list of them or a map. */
export const HOLDS = new Map<string, "one" | "list" | "map">([
  ...["items", "additionalItems", "contains", "additionalProperties", "propertyNames", "contentSchema"]
    .concat("not", "if", "then", "else")
    .map((keyword) => [keyword, "one"] as const),
  ...["allOf", "anyOf", "oneOf", "prefixItems"].map((keyword) => [keyword, "list"] as const),
  ...["properties", "patternProperties", "dependentSchemas"].map((keyword) => [keyword, "map"] as const),
]);

export function listOf(value: unknown): unknown[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function subschemas(schema: JsonSchema, keywords: Iterable<string>): JsonSchema[] {
  return [...keywords]
    .flatMap((keyword) => {
      const held = schema[keyword];
      return HOLDS.get(keyword) === "map" && isRecord(held) ? Object.values(held) : listOf(held);
    })
    .filter(isRecord);
}

/** What a `$ref` points to within `root`, if anything. */
export function resolveRef(root: JsonSchema, ref: string): unknown {
  const [document = "", ...rest] = ref.split("#");
  const fragment = percentDecode(rest.join("#"));
  const base = document === "" ? root : namesIn(root).get(document);
  if (fragment === "") return base;
  if (!fragment.startsWith("/")) return base && namesIn(root).get(`#${fragment}`);
  return pointerSteps(fragment).reduce(memberOf, base);
}

const names = new WeakMap<JsonSchema, Map<unknown, JsonSchema>>();

/** The parts of a schema that have an `$id` or an `$anchor`. */
function namesIn(root: JsonSchema): Map<unknown, JsonSchema> {
  const named = names.get(root) ?? new Map<unknown, JsonSchema>();
  if (names.has(root)) return named;
  const parts = new Set([root]);
  for (const part of parts) {
    if (part.$id) named.set(part.$id, part);
    if (part.$anchor) named.set(`#${part.$anchor}`, part);
    const definitions = Object.values({ ...(part.$defs as object), ...(part.definitions as object) });
    for (const child of [...subschemas(part, HOLDS.keys()), ...definitions.filter(isRecord)])
      parts.add(child);
  }
  names.set(root, named);
  return named;
}

/** The parts of `root` that `keywords` and references lead to from `start`, which is among them only if it recurs. */
export function partsReached(root: JsonSchema, start: JsonSchema, keywords: string[]): Set<JsonSchema> {
  const stepsFrom = (part: JsonSchema): JsonSchema[] => {
    const target = typeof part.$ref === "string" && resolveRef(root, part.$ref);
    return [...subschemas(part, keywords), target].filter(isRecord);
  };
  const reached = new Set(stepsFrom(start));
  for (const part of reached) for (const next of stepsFrom(part)) reached.add(next);
  return reached;
}

export function regExpOf(pattern: unknown): RegExp | undefined {
  try {
    return typeof pattern === "string" ? new RegExp(pattern, "u") : undefined;
  } catch {
    return undefined;
  }
}
