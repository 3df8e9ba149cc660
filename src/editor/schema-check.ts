/** Holds values to the schemas that an editor lists. */
import { ToolbayError } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import type { JsonSchema } from "../api/schema.ts";

const MAX_MISFITS = 20;

/** Gives a line for each way in which a value does not fit. */
type Check = (schema: JsonSchema, value: unknown) => string[];

export async function loadCheck(): Promise<Check> {
  const { Validator } = await import("@cfworker/json-schema");
  return (schema, value) => {
    try {
      const { errors } = new Validator(structuredClone(schema), "2020-12", false).validate(value);
      return errors
        .filter(({ keyword }) => keyword !== "properties" && keyword !== "items")
        .map(
          ({ instanceLocation, error }) => `${decodeURI(instanceLocation).slice(2) || "(root)"}: ${error}`,
        );
    } catch {
      // A schema that cannot be read, such as one with a .NET pattern, says nothing against the value.
      return [];
    }
  };
}

/** `args` hold their 64-bit ids as bigints, which count as the integers that they are. */
export function requireFit(check: Check, { name, inputSchema }: ToolListing, args: unknown): void {
  const json = JSON.stringify(args, (_key, member) => (typeof member === "bigint" ? Number(member) : member));
  const misfits = check(inputSchema, JSON.parse(json)).slice(0, MAX_MISFITS);
  if (misfits.length === 0) return;
  throw new ToolbayError({
    code: "INVALID_ARGUMENTS",
    message: [`Invalid arguments for ${name}:`, ...misfits].join("\n- "),
    hint: `Its current schema: ${JSON.stringify(inputSchema)}`,
  });
}
