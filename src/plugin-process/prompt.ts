import { content } from "../api/content.ts";
import type { PromptSpec } from "../api/define.ts";
import type { PromptListing, PromptMessage } from "../api/listing.ts";
import type { JsonSchema } from "../api/schema.ts";
import type { Behaviour } from "./handler.ts";
import { conformArguments, shapeOf } from "./shape.ts";

export function promptBehaviour(spec: PromptSpec): Behaviour {
  const { name, title, description, groups = [] } = spec;
  if (typeof spec.render !== "function") throw new TypeError('It needs a "render" function');
  const input = shapeOf("input", spec.input, spec.inputSchema);
  const listing = { name, title, description, arguments: argumentsOf(input.jsonSchema) };
  return {
    offer: { kind: "prompt", groups: [...groups], listing, argumentSchema: input.jsonSchema },
    async run({ args }: { args: unknown }, ctx) {
      const rendered = await spec.render(await conformArguments(name, input, args), ctx);
      const turns = Array.isArray(rendered) ? rendered : [{ role: "user" as const, content: rendered }];
      const messages = turns.flatMap((turn): PromptMessage[] => {
        if (turn?.role !== "user" && turn?.role !== "assistant") {
          throw new TypeError('Each turn of a prompt needs the role "user" or "assistant"');
        }
        return content(turn.content).content.map((block) => ({ role: turn.role, content: block }));
      });
      return { description, messages };
    },
  };
}

function argumentsOf(schema: JsonSchema): PromptListing["arguments"] {
  const { properties = {}, required = [] } = schema as {
    properties?: Record<string, { description?: string }>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { description }]) => ({
    name,
    description,
    required: required.includes(name),
  }));
}
