import { ToolbayError } from "../api/fault.ts";
import { isRecord, type JsonSchema } from "../api/schema.ts";
import { fieldsOf, unionOf } from "./root-fields.ts";
import { ANNOTATIONS, isPublishable, NAMING, TYPES } from "./schema-keywords.ts";
import { HOLDS, IN_PLACE, listOf, partsReached, regExpOf, resolveRef } from "./schema-parts.ts";

const MAX_DEPTH = 100;
const MAX_TARGETS = 500;
const MAX_INLINED_CHARACTERS = 1_000_000;

type Draft = Record<string, unknown>;

/**
 * The form of a schema that every client can take. It accepts each object that `schema` accepts, and may
 * accept more, so calls are still checked against `schema`. Throws `SCHEMA_NOT_PORTABLE`.
 */
export function portableSchema(schema: JsonSchema): JsonSchema {
  return new Publication(schema).root();
}

function refuse(reason: string, hint = "Mend the schema, or make it simpler."): never {
  throw new ToolbayError({ code: "SCHEMA_NOT_PORTABLE", message: `The schema ${reason}`, hint });
}

class Publication {
  readonly #source: JsonSchema;
  /** Each reference's target, with the reference that stands for it if it is recursive. */
  readonly #targets = new Map<JsonSchema, string | undefined>();
  readonly #definitions = new Map<string, JsonSchema>();
  #inlined = 0;
  /** Counts the rewrites that may accept more than their source. */
  #widenings = 0;

  constructor(source: JsonSchema) {
    this.#source = source;
  }

  root(): JsonSchema {
    const whole = this.#convert(this.#source, "#", 0);
    // The map grows while it is read: one definition may name the next.
    for (const [target, ref] of this.#targets)
      if (ref) this.#definitions.set(ref, this.#convert(target, ref, 0));
    const fields =
      fieldsOf(whole, (ref) => this.#charge(this.#definitions.get(ref) ?? {})) ??
      refuse("does not describe an object", 'Put the value in a field of an object, such as "value".');
    const { $ref, allOf, anyOf, oneOf, not, enum: values, const: value, ...plain } = whole;
    const root: Draft = { ...plain, type: "object", properties: Object.fromEntries(fields.properties) };
    if (fields.required.length > 0) root.required = fields.required;
    if (fields.closed && !root.patternProperties) root.additionalProperties = false;
    const definitions = [...this.#definitions].map(([ref, target]) => [ref.split("/").at(-1), target]);
    return definitions.length > 0 ? { ...root, $defs: Object.fromEntries(definitions) } : root;
  }

  #convert(schema: unknown, path: string, depth: number): JsonSchema {
    if (typeof schema === "boolean") return schema ? {} : { not: {} };
    if (!isRecord(schema)) refuse(`has ${JSON.stringify(schema)} at ${path}, where a schema should be`);
    if (depth > MAX_DEPTH) refuse(`is nested more than ${MAX_DEPTH} deep`);
    const draft: Draft = {};
    const widened: string[] = [];
    for (const [keyword, value] of Object.entries(schema)) {
      if (value === undefined || keyword === "$ref" || keyword === "__proto__" || NAMING.has(keyword))
        continue;
      const before = this.#widenings;
      if (HOLDS.has(keyword))
        draft[keyword] = this.#convertHeld(keyword, value, `${path}/${keyword}`, depth + 1);
      else if (isPublishable(keyword, schema)) draft[keyword] = value;
      else this.#widenings++;
      if (this.#widenings > before) widened.push(keyword);
    }
    if (widened.length > 0) keepWide(draft, widened);
    const types = listOf(draft.type);
    if (!types.every((type) => TYPES.includes(type as string))) {
      refuse(`has the type ${JSON.stringify(draft.type)} at ${path}`, `Use one of ${TYPES.join(", ")}.`);
    }
    if (types.includes("object")) draft.properties ??= {};
    if (types.includes("array") || draft.items || draft.prefixItems) this.#settleItems(draft, schema);
    if (draft.patternProperties && !Object.keys(draft.patternProperties).every(regExpOf)) {
      delete draft.patternProperties;
      delete draft.additionalProperties;
      this.#widenings++;
    }
    if (schema.$ref === undefined) return draft;
    if (typeof schema.$ref !== "string") refuse(`needs a string at ${path}/$ref`);
    const target = this.#convertRef(schema.$ref, depth + 1);
    if (Object.keys(draft).every((keyword) => ANNOTATIONS.has(keyword))) return { ...target, ...draft };
    return { ...draft, allOf: [target, ...listOf(draft.allOf)] };
  }

  #convertHeld(keyword: string, held: unknown, path: string, depth: number): unknown {
    // The one place where every client takes a boolean, and where some insist on it.
    if (keyword === "additionalProperties" && held === false) return false;
    const holds = keyword === "items" && Array.isArray(held) ? "list" : HOLDS.get(keyword);
    if (holds === "one") return this.#convert(held, path, depth);
    if (!(holds === "list" ? Array.isArray(held) : isRecord(held))) refuse(`needs a ${holds} at ${path}`);
    const parts = Object.entries(held as object).map(
      ([key, part]) => [key, this.#convert(part, `${path}/${key}`, depth)] as const,
    );
    return holds === "list" ? parts.map(([, part]) => part) : Object.fromEntries(parts);
  }

  /** Drafts disagree on how to write a tuple. This form holds under each: `items` fits every position. */
  #settleItems(draft: Draft, source: JsonSchema): void {
    const restKeyword = Array.isArray(source.items) ? "additionalItems" : "items";
    const prefix = listOf(Array.isArray(source.items) ? draft.items : draft.prefixItems) as JsonSchema[];
    const rest = (draft[restKeyword] ?? {}) as JsonSchema;
    if (source[restKeyword] === false)
      draft.maxItems = Math.min(prefix.length, Number(draft.maxItems ?? Infinity));
    delete draft.additionalItems;
    delete draft.prefixItems;
    draft.items = unionOf(Number(draft.maxItems) <= prefix.length ? prefix : [...prefix, rest]);
    if (prefix.length === 0) return;
    draft.prefixItems = this.#charge(prefix);
    this.#widenings++;
  }

  #convertRef(ref: string, depth: number): JsonSchema {
    const target = resolveRef(this.#source, ref);
    if (target === undefined)
      refuse(`refers to "${ref}", which it does not contain`, "Define it under $defs.");
    if (!isRecord(target)) return this.#convert(target, ref, depth);
    if (!this.#targets.has(target)) this.#targets.set(target, this.#nameIfRecursive(target, ref));
    const $ref = this.#targets.get(target);
    if (!$ref) return this.#convert(this.#charge(target), ref, depth);
    this.#widenings++;
    return { $ref };
  }

  #nameIfRecursive(target: JsonSchema, ref: string): string | undefined {
    if (this.#targets.size >= MAX_TARGETS) refuse(`refers to more than ${MAX_TARGETS} definitions`);
    const recursBy = (keywords: string[]): boolean =>
      partsReached(this.#source, target, keywords).has(target);
    if (!recursBy([...HOLDS.keys()])) return undefined;
    if (recursBy(IN_PLACE)) refuse(`defines "${ref}" as itself`);
    const word = ref === "#" ? "root" : ref.slice(ref.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "_");
    let name = `#/$defs/${word}`;
    while ([...this.#targets.values()].includes(name)) name += "_";
    return name;
  }

  /** Pays for one more copy of a part: a few references can otherwise unfold into gigabytes. */
  #charge<Part>(part: Part): Part {
    this.#inlined += JSON.stringify(part).length;
    if (this.#inlined <= MAX_INLINED_CHARACTERS) return part;
    refuse(`grows by more than ${MAX_INLINED_CHARACTERS} characters when its references are written out`);
  }
}

/** Under these keywords a subschema that accepts more makes its parent accept less. */
function keepWide(draft: Draft, widened: string[]): void {
  if (widened.includes("not")) delete draft.not;
  if (widened.includes("if")) for (const keyword of ["if", "then", "else"]) delete draft[keyword];
  if (widened.includes("oneOf")) {
    draft.anyOf ??= draft.oneOf;
    delete draft.oneOf;
  }
}
