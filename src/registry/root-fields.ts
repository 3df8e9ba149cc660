/** Clients want plain fields at a schema's root, so unions and intersections there are merged. */
import type { JsonSchema } from "../api/schema.ts";
import { listOf } from "./schema-parts.ts";

interface Fields {
  properties: Map<string, JsonSchema>;
  required: string[];
  /** No fields but these are allowed. */
  closed: boolean;
}

/**
 * The fields of the objects that a published schema accepts, or undefined if it accepts no object.
 * `follow` gives the target of a reference.
 */
export function fieldsOf(schema: JsonSchema, follow: (ref: string) => JsonSchema): Fields | undefined {
  if (schema.type !== undefined && !listOf(schema.type).includes("object")) return undefined;
  const inner = (part: unknown): Fields | undefined => fieldsOf(part as JsonSchema, follow);
  const unions = [schema.anyOf, schema.oneOf].filter(Array.isArray);
  const own: Fields = {
    properties: new Map(Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>)),
    required: listOf(schema.required) as string[],
    closed: schema.additionalProperties === false && !schema.patternProperties,
  };
  const others = [
    ...(typeof schema.$ref === "string" ? [inner(follow(schema.$ref))] : []),
    ...listOf(schema.allOf).map(inner),
    ...unions.map((branches) => eitherOf(branches.map(inner).filter((fields) => fields !== undefined))),
  ];
  if (others.length === 0) return own;
  return others.every((fields) => fields !== undefined) ? allOf([own, ...others]) : undefined;
}

function allOf(parts: Fields[]): Fields {
  return {
    properties: mergeProperties(parts, ([first, ...rest]) => ({
      ...first,
      ...(rest.length > 0 && { allOf: [...listOf(first?.allOf), ...rest] }),
    })),
    required: [...new Set(parts.flatMap((part) => part.required))],
    closed: parts.some((part) => part.closed),
  };
}

function eitherOf(branches: Fields[]): Fields | undefined {
  if (!branches[0]) return undefined;
  return {
    properties: mergeProperties(branches, (schemas, name) => {
      // A branch that lets unknown fields through accepts this one with any value.
      const isFree = branches.some((branch) => !branch.closed && !branch.properties.has(name));
      const { description } = schemas.find((schema) => schema.description) ?? {};
      const merged = isFree ? { anyOf: [...schemas, {}] } : unionOf(schemas);
      return description ? { ...merged, description } : merged;
    }),
    required: branches[0].required.filter((name) =>
      branches.every(({ required }) => required.includes(name)),
    ),
    closed: branches.every((branch) => branch.closed),
  };
}

function mergeProperties(
  parts: Fields[],
  merge: (schemas: JsonSchema[], name: string) => JsonSchema,
): Map<string, JsonSchema> {
  const found = new Map<string, JsonSchema[]>();
  for (const [name, schema] of parts.flatMap((part) => [...part.properties])) {
    if (!found.get(name)?.push(schema)) found.set(name, [schema]);
  }
  return new Map([...found].map(([name, schemas]) => [name, merge(distinct(schemas), name)]));
}

/** The plainest schema that accepts what any of these does. */
export function unionOf(schemas: JsonSchema[]): JsonSchema {
  const members = distinct(schemas);
  if (members.length <= 1) return members[0] ?? {};
  if (members.some((member) => Object.keys(member).length === 0)) return {};
  const values = members.flatMap((member) => ("const" in member ? [member.const] : (member.enum ?? [null])));
  const areWords = values.every((value) => typeof value === "string");
  return areWords ? { type: "string", enum: [...new Set(values)] } : { anyOf: members };
}

function distinct(schemas: JsonSchema[]): JsonSchema[] {
  if (schemas.length === 1) return schemas;
  return [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
}
