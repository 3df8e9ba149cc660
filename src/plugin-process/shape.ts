import { type OverrideSchemaContext, toJsonSchema } from "@valibot/to-json-schema";
import { type GenericSchema, getDescription } from "valibot";
import { type Fault, ToolbayError } from "../api/fault.ts";
import { type Issue, invalidArguments, withIssues } from "../api/issues.ts";
import { isRecord, type JsonSchema, type StandardSchema } from "../api/schema.ts";
import { jsonSchemaChecker } from "./json-schema.ts";

export type Checker = (value: unknown) => Checked | Promise<Checked>;
type Checked = { value: unknown; issues?: undefined } | { issues: Issue[] };

/** A schema of any supported sort: how to publish it, and how to hold values to it. */
export interface Shape {
  jsonSchema: JsonSchema;
  check: Checker;
}

type Side = "input" | "output";
type Converter = Record<Side, (options: object) => JsonSchema>;

export function isStandardSchema(schema: unknown): schema is StandardSchema {
  return "~standard" in Object(schema);
}

/** What `z.toJSONSchema` gives is plain JSON Schema, though it has a hidden `~standard` too. */
function isValidator(schema: object): boolean {
  const isData = schema.constructor === Object && !Object.keys(schema).includes("~standard");
  return isStandardSchema(schema) && !isData;
}

/** With both, `standard` validates and `raw` is published. */
export function shapeOf(side: Side, standard: unknown, raw: unknown): Shape {
  if (standard !== undefined && !isStandardSchema(standard)) {
    throw new TypeError(
      `"${side}" must be a schema such as v.object({ … }); a hand-written one goes in "${side}Schema"`,
    );
  }
  if (raw !== undefined && (!isRecord(raw) || isValidator(raw))) {
    throw new TypeError(`"${side}Schema" must be a JSON Schema object; valibot and Zod go in "${side}"`);
  }
  if (standard) return { jsonSchema: raw ?? convert(standard, side), check: standardChecker(standard) };
  const jsonSchema = raw ?? { type: "object", properties: {} };
  return { jsonSchema, check: jsonSchemaChecker(jsonSchema) };
}

/** The value with its defaults applied. Otherwise throws `fault`, with a line for each field at fault. */
export async function conform(check: Checker, value: unknown, fault: () => Fault): Promise<unknown> {
  const checked = await check(value);
  if (!checked.issues) return checked.value;
  throw new ToolbayError(withIssues(fault(), checked.issues));
}

export function conformArguments(name: string, shape: Shape, args: unknown): Promise<unknown> {
  return conform(shape.check, args, () => invalidArguments(name, shape.jsonSchema));
}

export function standardChecker(schema: StandardSchema): Checker {
  return async (value) => {
    const result = await schema["~standard"].validate(value);
    if (!result.issues) return result;
    const issues = result.issues.map(({ path = [], message }) => ({
      path: path.map((step) => (typeof step === "object" ? step.key : step)),
      message,
    }));
    return { issues };
  };
}

/** What JSON Schema cannot say is left out: calls are validated by the original schema all the same. */
function convert(schema: StandardSchema, side: Side): JsonSchema {
  const { vendor, jsonSchema } = schema["~standard"] as { vendor: string; jsonSchema?: Converter };
  const target = "draft-2020-12";
  if (vendor === "valibot") {
    return {
      ...toJsonSchema(schema as GenericSchema, {
        target,
        typeMode: side,
        errorMode: "ignore",
        overrideSchema: describeFields,
      }),
    };
  }
  if (jsonSchema) return jsonSchema[side]({ target, libraryOptions: { unrepresentable: "any" } });
  throw new TypeError(
    `This ${vendor} schema cannot describe itself as JSON Schema. ` +
      `Use valibot, or Zod 4.2 or later from "zod" (not "zod/mini" or "zod/v3"), or give "${side}Schema" beside it`,
  );
}

/** The input side of a pipe ends at its first transform, which would lose a description that follows it. */
function describeFields({ valibotSchema, jsonSchema }: OverrideSchemaContext): undefined {
  type Field = GenericSchema & { wrapped?: GenericSchema };
  const { entries = {} } = valibotSchema as { entries?: Record<string, Field> };
  for (const [name, field] of Object.entries(entries)) {
    const property = jsonSchema.properties?.[name];
    const description = getDescription(field) ?? getDescription(field.wrapped ?? field);
    if (description !== undefined && typeof property === "object") property.description = description;
  }
}
