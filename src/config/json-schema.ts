import { toJsonSchema } from "@valibot/to-json-schema";
import { configSchema } from "./schema.ts";

/** The text of `config/toolbay.schema.json`, which gives editors completion in the config. */
export function configJsonSchema(): string {
  const schema = toJsonSchema(configSchema, { typeMode: "input", ignoreActions: ["check"] });
  return `${JSON.stringify({ ...schema, title: "toolbay config", allowComments: true, allowTrailingCommas: true }, undefined, 2)}\n`;
}
