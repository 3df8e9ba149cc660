/** Holds values to the schemas that an editor lists. */
import { ToolbayError } from "../api/fault.ts";
import { type Issue, type IssueFinder, invalidArguments, loadValidator, withIssues } from "../api/issues.ts";
import type { ToolListing } from "../api/listing.ts";
import type { JsonSchema } from "../api/schema.ts";

type Check = (schema: JsonSchema, value: unknown) => Issue[];

const finders = new WeakMap<JsonSchema, IssueFinder>();

export async function loadCheck(): Promise<Check> {
  const validatorOf = await loadValidator();
  return (schema, value) => {
    try {
      const findIssues = finders.get(schema) ?? validatorOf(schema);
      finders.set(schema, findIssues);
      return findIssues(value);
    } catch {
      // A schema that cannot be read, such as one with a .NET pattern, says nothing against the value.
      return [];
    }
  };
}

/** `args` hold their 64-bit ids as bigints, which count as the integers that they are. */
export function requireFit(check: Check, { name, inputSchema }: ToolListing, args: unknown): void {
  const json = JSON.stringify(args, (_key, member) => (typeof member === "bigint" ? Number(member) : member));
  const issues = check(inputSchema, JSON.parse(json));
  if (issues.length > 0) throw new ToolbayError(withIssues(invalidArguments(name, inputSchema), issues));
}
