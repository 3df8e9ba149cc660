/** What a schema says of types, without validating. In doubt it says that a type is allowed. */
import { isRecord, type JsonSchema, memberOf } from "../api/schema.ts";
import { listOf, regExpOf, resolveRef } from "./schema-parts.ts";

const BITS: Record<string, number> = {
  string: 1,
  number: 2,
  integer: 2,
  boolean: 4,
  null: 8,
  array: 16,
  object: 32,
};
const ANY = 63;

function bitOf(value: unknown): number {
  return BITS[value === null ? "null" : Array.isArray(value) ? "array" : typeof value] ?? 0;
}

export function allowsTypeOf(root: JsonSchema, schema: unknown, value: unknown): boolean {
  return (typesOf(root, schema) & bitOf(value)) !== 0;
}

/** By root, since a part that two schemas share may refer to different definitions in each. */
const knownTypes = new WeakMap<JsonSchema, Map<JsonSchema, number>>();

function typesOf(root: JsonSchema, schema: unknown): number {
  if (!isRecord(schema)) return schema === false ? 0 : ANY;
  const known = knownTypes.get(root) ?? new Map<JsonSchema, number>();
  let types = known.get(schema);
  if (types !== undefined) return types;
  // Set before it is worked out, so that a circular reference ends.
  knownTypes.set(root, known.set(schema, ANY));
  const anyOf = (members: unknown, bitsOf: (member: unknown) => number): number =>
    members === undefined ? ANY : listOf(members).reduce((bits: number, member) => bits | bitsOf(member), 0);
  types = anyOf(schema.type, (type) => BITS[`${type}`] ?? ANY) & anyOf(choicesOf(schema), bitOf);
  for (const part of conjunctsOf(root, schema)) types &= typesOf(root, part);
  for (const union of unionsOf(schema)) types &= anyOf(union, (branch) => typesOf(root, branch));
  known.set(schema, types);
  return types;
}

/**
 * The schemas of which a field or item has to fit one, given that its container fits one of `schemas`.
 * Undefined if it may be anything.
 */
export function schemasOfMember(
  root: JsonSchema,
  schemas: unknown[],
  container: object,
  key: string,
): unknown[] | undefined {
  const seen = new Map<JsonSchema, unknown[] | undefined>();

  function inAny(branches: unknown[]): unknown[] | undefined {
    const live =
      branches.length === 1 ? branches : branches.filter((branch) => mayFit(root, branch, container));
    const found = live.map(inOne);
    return found.includes(undefined) ? undefined : [...new Set(found.flat())];
  }

  function inOne(schema: unknown): unknown[] | undefined {
    if (!isRecord(schema)) return undefined;
    if (seen.has(schema)) return seen.get(schema);
    seen.set(schema, undefined);
    const own = Array.isArray(container) ? itemSchema(schema, Number(key)) : fieldSchema(schema, key);
    const inParts = [...conjunctsOf(root, schema).map(inOne), ...unionsOf(schema).map(inAny)];
    const found = [own, ...inParts.flat()].filter((part) => part !== undefined);
    // All of these hold at once, so one that says nothing of types must not outvote the others.
    const typed =
      found.length > 1 && own !== undefined && typesOf(root, own) === ANY ? found.slice(1) : found;
    seen.set(schema, typed.length > 0 ? [...new Set(typed)] : undefined);
    return seen.get(schema);
  }

  return inAny(schemas);
}

/** Rules out a union's branch by the container's type, a missing field, or a tag such as `kind`. */
function mayFit(root: JsonSchema, branch: unknown, container: object): boolean {
  if (!allowsTypeOf(root, branch, container)) return false;
  if (!isRecord(branch) || Array.isArray(container)) return true;
  return [branch, ...conjunctsOf(root, branch)].filter(isRecord).every(
    ({ required, properties }) =>
      (!Array.isArray(required) || required.every((name) => Object.hasOwn(container, name))) &&
      Object.entries(properties ?? {}).every(([name, field]) => {
        const tag = memberOf(container, name);
        if (tag === undefined || typeof tag === "object" || !isRecord(field)) return true;
        return (
          choicesOf(field)?.some((choice) => typeof choice === "object" || `${choice}` === `${tag}`) ?? true
        );
      }),
  );
}

function fieldSchema(schema: JsonSchema, name: string): unknown {
  return (
    memberOf(schema.properties, name) ??
    Object.entries(schema.patternProperties ?? {}).find(([pattern]) => regExpOf(pattern)?.test(name))?.[1] ??
    schema.additionalProperties
  );
}

function itemSchema(schema: JsonSchema, index: number): unknown {
  if (Array.isArray(schema.items)) return schema.items[index] ?? schema.additionalItems;
  return listOf(schema.prefixItems)[index] ?? schema.items;
}

function choicesOf(schema: JsonSchema): unknown[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

function conjunctsOf(root: JsonSchema, schema: JsonSchema): unknown[] {
  const parts = listOf(schema.allOf);
  return typeof schema.$ref === "string" ? [resolveRef(root, schema.$ref), ...parts] : parts;
}

function unionsOf(schema: JsonSchema): unknown[][] {
  return [schema.anyOf, schema.oneOf].filter(Array.isArray);
}
