import { isRecord, type JsonSchema, LONG_INTEGER, memberOf } from "../api/schema.ts";
import { IN_PLACE, partsReached } from "./schema-parts.ts";
import { allowsTypeOf, schemasOfMember } from "./schema-types.ts";

/** Gemini CLI adds this field to every tool, and passes it on. */
const CLIENT_FIELD = "wait_for_previous";
const MAY_BE_JSON = /^\s*(?:[-\d[{]|true|false)/;
const MAX_DEPTH = 64;

/**
 * Undoes what clients do to arguments: a number, boolean, array or object sent as a string is converted where
 * `schema` excludes strings. Gives back `args` itself when there is nothing to undo.
 */
export function forgiveArguments(args: unknown, schema: JsonSchema): unknown {
  const given = typeof args === "string" ? parseExactly(args) : (args ?? {});
  if (!isRecord(given)) return args;
  if (!(CLIENT_FIELD in given) || declares(schema, CLIENT_FIELD)) return forgive(given, [schema], schema, 0);
  const { [CLIENT_FIELD]: _dropped, ...own } = given;
  return forgive(own, [schema], schema, 0);
}

/** `schemas` are the parts of `root` of which `value` has to fit one. */
function forgive(value: unknown, schemas: unknown[], root: JsonSchema, depth: number): unknown {
  if (typeof value === "string") {
    const allows = (sample: unknown): boolean => schemas.some((schema) => allowsTypeOf(root, schema, sample));
    const parsed = allows(value) ? value : parseExactly(value);
    return parsed !== value && allows(parsed) ? forgive(parsed, schemas, root, depth) : value;
  }
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  let copy: object | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = (value as Record<string, unknown>)[key];
    if (typeof member === "string" ? !MAY_BE_JSON.test(member) : typeof member !== "object") continue;
    const memberSchemas = schemasOfMember(root, schemas, value, `${key}`);
    const forgiven = memberSchemas ? forgive(member, memberSchemas, root, depth + 1) : member;
    if (forgiven === member) continue;
    copy ??= Array.isArray(value) ? [...value] : { ...value };
    Reflect.set(copy, key, forgiven);
  }
  return copy ?? value;
}

/** The value that `text` spells, or `text` itself if it spells none or a double cannot hold its digits. */
function parseExactly(text: string): unknown {
  const largest = LONG_INTEGER.test(text) ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
  try {
    return JSON.parse(text, (_key, value: unknown) => {
      if (typeof value === "number" && Math.abs(value) > largest) throw new RangeError();
      return value;
    });
  } catch {
    return text;
  }
}

function declares(root: JsonSchema, field: string): boolean {
  const parts = [root, ...partsReached(root, root, IN_PLACE)];
  return parts.some(({ properties }) => memberOf(properties, field) !== undefined);
}
