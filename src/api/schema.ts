/** A JSON Schema object. */
export type JsonSchema = { readonly [keyword: string]: unknown };

/** The part of Standard Schema (standardschema.dev) that toolbay reads. valibot and Zod 4 both provide it. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

type StandardResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** The arguments that a tool receives for a schema, with its defaults applied. */
export type ToolArgs<Schema> =
  Schema extends StandardSchema<unknown, infer Output> ? Output : FromJsonSchema<Schema>;

/** The value that a tool with this output schema returns. */
export type ToolOutput<Schema> = Schema extends StandardSchema<infer Input, unknown> ? Input : unknown;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromJsonSchema<Schema> = Schema extends { const: infer Value }
  ? Value
  : Schema extends { enum: readonly (infer Value)[] }
    ? Value
    : Schema extends { type: infer Type }
      ? FromType<Type extends readonly (infer Member)[] ? Member : Type, Schema>
      : unknown;

type FromType<Type, Schema> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends "array"
    ? (Schema extends { items: infer Item } ? FromJsonSchema<Item> : unknown)[]
    : Type extends "object"
      ? Schema extends { properties: infer Properties }
        ? FromProperties<Properties, RequiredKeys<Schema> | DefaultedKeys<Properties>>
        : Record<string, unknown>
      : unknown;

type RequiredKeys<Schema> = Schema extends { required: readonly (infer Key)[] } ? Key : never;

type DefaultedKeys<Properties> = {
  [Key in keyof Properties]: Properties[Key] extends { default: unknown } ? Key : never;
}[keyof Properties];

type FromProperties<Properties, Present> = Flatten<
  { -readonly [Key in keyof Properties as Extract<Key, Present>]: FromJsonSchema<Properties[Key]> } & {
    -readonly [Key in keyof Properties as Exclude<Key, Present>]?: FromJsonSchema<Properties[Key]>;
  }
>;

type Flatten<Shape> = { [Key in keyof Shape]: Shape[Key] };

/** Finds, in JSON text, an integer with so many digits that a double may not hold it. */
export const LONG_INTEGER = /(?<![\d.])\d{16}/;

/** Whether a value is what JSON calls an object. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `Object.hasOwn`, then the value: a field may well be called "constructor". */
export function memberOf(container: unknown, key: string): unknown {
  const has = typeof container === "object" && container !== null && Object.hasOwn(container, key);
  return has ? (container as Record<string, unknown>)[key] : undefined;
}

/** The keys that a JSON Pointer leads through. One from a URI must be percent-decoded first. */
export function pointerSteps(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
