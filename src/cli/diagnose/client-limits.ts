/** What each client drops or cuts of a list that is valid. Names need no check: `NAME_PATTERN` fits them all. */
import { Buffer } from "node:buffer";
import type { ToolListing } from "../../api/listing.ts";
import { isRecord, type JsonSchema } from "../../api/schema.ts";
import { HOLDS, subschemas } from "../../registry/schema-parts.ts";
import type { ClientName } from "../clients/catalog.ts";

/** Gives the end of a sentence that starts with the client's name, for each thing that it finds. */
type Limit = (tools: ToolListing[]) => string[];

const TYPING = ["type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"];

const LIMITS: Record<ClientName, Limit[]> = {
  claude: [
    eachTool(({ name, description = "" }) => {
      const bytes = Buffer.byteLength(description);
      return bytes > 2048
        ? [`cuts descriptions at 2 KB, and that of ${name} has ${bytes} bytes. Shorten it.`]
        : [];
    }),
    untyped((parameter) => `may send ${parameter} as a string, whatever it is`),
  ],
  cursor: [atMost(80, "warns above")],
  vscode: [atMost(128, "refuses a request with more than")],
  codex: [],
  gemini: [
    untyped((parameter) => `may skip the tool for ${parameter}`),
    eachTool(({ name, inputSchema }) =>
      partsOf(inputSchema).some(({ additionalProperties: values }) => isRecord(values) && isTyped(values))
        ? [
            `removes "additionalProperties", so the model cannot see what values ${name} takes. Describe them.`,
          ]
        : [],
    ),
  ],
};

export function limitsReached(client: ClientName, tools: ToolListing[]): string[] {
  return LIMITS[client].flatMap((limit) => limit(tools));
}

function eachTool(find: (tool: ToolListing) => string[]): Limit {
  return (tools) => tools.flatMap(find);
}

function atMost(count: number, verb: string): Limit {
  const remedy = 'Narrow them with "disabledGroups", "disabledTools" or "editor.expose".';
  return ({ length }) =>
    length > count
      ? [`${verb} ${count} tools from all servers, and toolbay alone lists ${length}. ${remedy}`]
      : [];
}

function untyped(harm: (parameter: string) => string): Limit {
  return eachTool(({ name, inputSchema: { properties } }) =>
    Object.entries(isRecord(properties) ? properties : {})
      .filter(([, schema]) => !(isRecord(schema) && isTyped(schema)))
      .map(([parameter]) => `${harm(`the untyped parameter "${parameter}" of ${name}`)}. Give it a type.`),
  );
}

function isTyped(schema: JsonSchema): boolean {
  return TYPING.some((keyword) => keyword in schema);
}

function partsOf(schema: JsonSchema): JsonSchema[] {
  return [schema, ...subschemas(schema, HOLDS.keys()).flatMap(partsOf)];
}
