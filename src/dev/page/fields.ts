/** From a JSON Schema to the fields of a form, and from what was typed there to arguments. */
import { isRecord, type JsonSchema, memberOf } from "../../api/schema.ts";

export type Field = { schema: JsonSchema; isRequired: boolean; isNullable: boolean } & (
  | { kind: "string" | "number" | "integer" | "json" }
  | { kind: "choice"; options: unknown[] }
  | { kind: "array"; item: Field }
  | { kind: "object"; fields: [name: string, field: Field][] }
);

/**
 * A form's contents are a draft: a JSON value, in which each typed leaf is still its text. A draft knows no
 * schema, so it outlasts a save that changes one.
 */
type Typed = { "toolbay:typed": string };

export function typed(text: string): Typed | undefined {
  return text === "" ? undefined : { "toolbay:typed": text };
}

export function typedText(draft: unknown): string | undefined {
  return isRecord(draft) ? (draft as Partial<Typed>)["toolbay:typed"] : undefined;
}

/** The draft of an array's item that is still to be filled in. */
export function blankOf(field: Field): unknown {
  if (field.kind === "choice") return field.options[0];
  if (field.kind === "object") return {};
  return field.kind === "array" ? [] : { "toolbay:typed": "" };
}

export function fieldOf(given: unknown, isRequired = true): Field {
  const { schema, isNullable, options } = unwrap(isRecord(given) ? given : {});
  const base = { schema, isRequired, isNullable };
  const { type, items, properties } = schema;
  if (options) return { ...base, kind: "choice", options: isNullable ? [...options, null] : options };
  if (type === "string" || type === "number" || type === "integer") return { ...base, kind: type };
  if (type === "array" && !schema.prefixItems) {
    const item = fieldOf(items);
    if (item.kind !== "json") return { ...base, kind: "array", item };
  }
  if (type === "object" && isRecord(properties) && Object.keys(properties).length > 0) {
    const required = Array.isArray(schema.required) ? schema.required : [];
    const fields = Object.entries(properties).map(([name, part]): [string, Field] => [
      name,
      fieldOf(part, required.includes(name)),
    ]);
    return { ...base, kind: "object", fields };
  }
  return { ...base, kind: "json" };
}

/** Sees through the ways of writing "or null" and "one of these values". */
function unwrap(schema: JsonSchema): { schema: JsonSchema; isNullable: boolean; options?: unknown[] } {
  const { anyOf, oneOf, ...own } = schema;
  const union = anyOf ?? oneOf ?? (Array.isArray(own.type) ? own.type.map((type) => ({ ...own, type })) : []);
  const all = Array.isArray(union) ? union.filter(isRecord) : [];
  const parts = all.filter(({ type }) => type !== "null").map(unwrap);
  const isNullable = parts.length < all.length || parts.some((part) => part.isNullable);
  const [first] = parts;
  if (!first) {
    const values = "const" in own ? [own.const] : (own.enum ?? (own.type === "boolean" && [true, false]));
    if (!Array.isArray(values)) return { schema, isNullable };
    return { schema, isNullable: values.includes(null), options: values.filter((value) => value !== null) };
  }
  if (parts.length === 1)
    return { ...first, isNullable, schema: { ...first.schema, ...own, type: first.schema.type ?? own.type } };
  const isChoice = parts.every(({ options }) => options);
  const options = isChoice ? [...new Set(parts.flatMap((part) => part.options))] : undefined;
  return { schema, isNullable, options };
}

/** Whether a draft has the shape that this field's control can show. Any other is edited as JSON. */
export function fits({ kind }: Field, draft: unknown): boolean {
  if (draft === undefined || draft === null) return true;
  const isText = typedText(draft) !== undefined;
  if (kind === "array") return Array.isArray(draft);
  if (kind === "object") return isRecord(draft) && !isText;
  return (
    kind === "json" || kind === "choice" || isText || typeof draft === (kind === "string" ? kind : "number")
  );
}

/** The value to send, which is undefined for a field to leave out. What cannot be read goes to `errors`. */
export function read(field: Field, draft: unknown, errors: string[] = []): unknown {
  const text = typedText(draft);
  if (text !== undefined) return readText(field, text, errors);
  if (draft === null || !fits(field, draft)) return untyped(draft);
  if (field.kind === "array") {
    if (!Array.isArray(draft)) return field.isRequired ? [] : undefined;
    return draft.map((item) => read(field.item, item, errors)).filter((item) => item !== undefined);
  }
  if (field.kind !== "object") return untyped(draft);
  if (draft === undefined && !field.isRequired) return undefined;
  const members = field.fields.map(([name, part]) => [name, read(part, memberOf(draft, name), errors)]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

function readText(field: Field, text: string, errors: string[]): unknown {
  const { kind } = field;
  const refuse = (reason: string): string => {
    errors.push(reason);
    return text;
  };
  if (kind === "string") return text;
  if (kind === "choice") return field.options.find((option) => `${option}` === text) ?? text;
  if (text.trim() === "") return undefined;
  if (kind === "number" || kind === "integer") {
    const number = Number(text);
    if (!Number.isFinite(number)) return refuse("Not a number");
    if (kind === "integer" && !Number.isInteger(number)) return refuse("Not a whole number");
    return isRounded(text.trim()) ? refuse(ROUNDED) : number;
  }
  try {
    return parseJson(text);
  } catch (error) {
    return refuse(error instanceof RangeError ? error.message : "Not JSON. Text needs double quotes.");
  }
}

const ROUNDED = "A whole number this large would be rounded. Send it as a string, if the tool takes one.";

function isRounded(token: string): boolean {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
}

/** `JSON.parse`, refusing to round an id. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (text.match(/"(?:[^"\\]|\\.)*"|[-+.\w]+/g)?.some(isRounded)) throw new RangeError(ROUNDED);
  return value;
}

/** A draft as a plain value, where no field says how to read its text. */
function untyped(draft: unknown): unknown {
  return draft === undefined
    ? draft
    : JSON.parse(JSON.stringify(draft, (_key, part) => typedText(part) ?? part));
}

/** A field's type and limits in a few words. */
export function describe(field: Field): string {
  const { type, format, minimum, maximum } = field.schema;
  if (field.kind === "array") return `${describe(field.item).split(" ")[0]}[]`;
  if (field.kind === "choice") return type === "boolean" ? type : "enum";
  if (field.kind === "json") return typeof type === "string" ? `${type}, as JSON` : "JSON";
  // Zod bounds every integer by the safe range.
  const bound = (sign: string, value: unknown): string[] =>
    typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? [`${sign}${value}`] : [];
  return [format ?? field.kind, ...bound("≥", minimum), ...bound("≤", maximum)].join(" ");
}
