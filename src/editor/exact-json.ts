/** JSON that keeps 64-bit integers: bare numbers on the editor's side, strings of digits on ours. */
import { parse, stringify } from "lossless-json";
import { ToolbayError } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";

const MAY_HOLD_LONG = /(?<![\d.])\d{16}/;
const REMEMBERED_IDS = 100_000;

/** Where a schema is silent, having come from the editor as a number is what tells an id from text. */
const received = new Set<string>();

function isLong(digits: string): boolean {
  return /^-?[1-9]\d{15,19}$/.test(digits) && !Number.isSafeInteger(Number(digits));
}

export function parseExact(text: string): unknown {
  if (!MAY_HOLD_LONG.test(text)) return JSON.parse(text);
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
  if ((typeof value !== "string" && typeof value !== "number") || !isLong(`${value}`)) return value;

  const types = choices.flatMap((choice) => choice.type);
  if (typeof value === "string") {
    const takesNumber = types.includes("integer") || types.includes("number");
    const isId = takesNumber === types.includes("string") ? received.has(value) : takesNumber;
    return isId ? BigInt(value) : value;
  }
  if (!types.includes("integer")) return value;
  throw new ToolbayError({
    code: "INVALID_ARGUMENTS",
    message: `${path}: ${value} is too large to be exact as a number, and might name another object`,
    hint: "Give a 64-bit id as a string of digits, as the editor's results do.",
  });
}

function choicesOf(schema: unknown): Record<string, unknown>[] {
  if (!isRecord(schema)) return [];
  return [schema, ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap(choicesOf)];
}

const ID_NAME = /(^|[_-])ids?$|I[dD]s?$/;

/** The same schema, but its ids may be strings too. */
export function allowStringIds(schema: unknown, isId = false): unknown {
  if (Array.isArray(schema)) return schema.map((member) => allowStringIds(member, isId));
  if (!isRecord(schema)) return schema;
  const members = Object.entries(schema).map(([key, member]) => {
    if (isId && key === "type" && member === "integer") return [key, ["integer", "string"]];
    return [key, allowStringIds(member, ID_NAME.test(key) || (isId && key !== "properties"))];
  });
  return Object.fromEntries(members);
}
