/** JSON that keeps 64-bit integers: bare numbers on the editor's side, strings of digits on ours. */
import { parse, stringify } from "lossless-json";
import { ToolbayError } from "../api/fault.ts";
import { isRecord, LONG_INTEGER } from "../api/schema.ts";

const REMEMBERED_IDS = 100_000;
/** Any id in a result may be long. Among arguments, it is those of Unity's objects that are. */
export const ANY_ID = /(^|[_-])ids?$|I[dD]s?$/;
export const OBJECT_ID = /(instance|entity)[_-]?ids?(\.\d+)*$/i;

/** Where a schema is silent, having come from the editor as a number is what tells an id from text. */
const received = new Set<string>();

function isLong(digits: string): boolean {
  return /^-?[1-9]\d{15,19}$/.test(digits) && !Number.isSafeInteger(Number(digits));
}

export function parseExact(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  if (received.size > REMEMBERED_IDS) received.clear();
  return parse(text, null, {
    parseNumber(digits) {
      if (!isLong(digits)) return Number(digits);
      received.add(digits);
      return digits;
    },
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Undefined if the text is cut off, or is anything but an object. */
export function parseExactRecord(text = ""): Record<string, unknown> | undefined {
  try {
    const value = parseExact(text.trim());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function stringifyExact(message: object): string {
  return stringify(message) as string;
}

/** Turns the ids among a tool's arguments into bigints, and refuses one that has already been rounded. */
export function restoreIds(value: unknown, schema: unknown, path = "arguments"): unknown {
  const choices = choicesOf(schema);
  if (Array.isArray(value)) {
    const anyOf = choices.map((choice) => choice.items);
    return value.map((item, index) => restoreIds(item, { anyOf }, `${path}.${index}`));
  }
  if (isRecord(value) && !("toJSON" in value)) {
    const members = Object.entries(value).map(([key, member]) => {
      const anyOf = choices.map(({ properties }) => isRecord(properties) && properties[key]);
      return [key, restoreIds(member, { anyOf }, `${path}.${key}`)];
    });
    return Object.fromEntries(members);
  }
  const types = choices.flatMap((choice) => choice.type);
  if (typeof value === "string") return isId(value, types, path) ? BigInt(value) : value;
  if (typeof value !== "number" || !isLong(`${value}`) || types.includes("number")) return value;
  throw new ToolbayError({
    code: "INVALID_ARGUMENTS",
    message: `${path}: ${value} is too large to be exact as a number, and might name another object`,
    hint: "Give a 64-bit id as a string of digits, as the editor's results do.",
  });
}

function isId(text: string, types: unknown[], path: string): boolean {
  const takesNumber = types.includes("integer") || types.includes("number");
  if (takesNumber && OBJECT_ID.test(path)) return /^(0|-?[1-9]\d*)$/.test(text);
  if (!isLong(text)) return false;
  return takesNumber === types.includes("string") ? received.has(text) : takesNumber;
}

function choicesOf(schema: unknown): Record<string, unknown>[] {
  if (!isRecord(schema)) return [];
  return [schema, ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap(choicesOf)];
}

/** The same schema, but its integers with these names may be strings too: some clients hold values to it. */
export function allowStringIds(schema: unknown, names: RegExp, isNamed = false): unknown {
  if (Array.isArray(schema)) return schema.map((member) => allowStringIds(member, names, isNamed));
  if (!isRecord(schema)) return schema;
  const members = Object.entries(schema).map(([key, member]) => {
    const types = isNamed && key === "type" ? [member].flat() : [];
    if (types.includes("integer")) return [key, [...new Set([...types, "string"])]];
    return [key, allowStringIds(member, names, names.test(key) || (isNamed && key !== "properties"))];
  });
  return Object.fromEntries(members);
}
