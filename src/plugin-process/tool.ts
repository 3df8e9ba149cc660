import { content, isResult, type ToolResult, toJson } from "../api/content.ts";
import type { ToolDefinition } from "../api/define.ts";
import { messageOf, ToolbayError } from "../api/fault.ts";
import type { Behaviour } from "./handler.ts";
import { conform, conformArguments, type Shape, shapeOf } from "./shape.ts";

/** What other frameworks call the input. Types are not checked at load, so the tool would run unvalidated. */
const FOREIGN_INPUT_KEYS = ["parameters", "params", "schema", "args", "arguments", "input_schema"];

export function toolBehaviour(spec: ToolDefinition["spec"]): Behaviour {
  const { name, title, description, annotations, groups = [] } = spec;
  if (typeof spec.run !== "function") throw new TypeError('It needs a "run" function');
  const stray = (spec.input ?? spec.inputSchema) ? undefined : FOREIGN_INPUT_KEYS.find((key) => key in spec);
  if (stray)
    throw new TypeError(
      `"${stray}" would be ignored. Put a valibot or Zod schema in "input", or a JSON Schema in "inputSchema"`,
    );
  const input = shapeOf("input", spec.input, spec.inputSchema);
  const output = (spec.output ?? spec.outputSchema) && shapeOf("output", spec.output, spec.outputSchema);
  const schemas = { inputSchema: input.jsonSchema, outputSchema: output?.jsonSchema };
  return {
    offer: {
      kind: "tool",
      groups: [...groups],
      listing: { name, title, description, annotations, ...schemas },
    },
    async run({ args }: { args: unknown }, ctx) {
      const value = await spec.run(await conformArguments(name, input, args), ctx);
      if (output) return await structured(name, output, value, spec.output !== undefined);
      return isResult(value) ? value : requireJson(name, () => content(value));
    },
  };
}

async function structured(name: string, shape: Shape, value: unknown, isTyped: boolean): Promise<ToolResult> {
  if (isResult(value) && value.isError) return value;
  const data = isResult(value) ? value.structuredContent : value;
  // A JSON Schema describes what is sent, so it sees the value as JSON. A typed one sees the value itself.
  const candidate = isTyped ? data : JSON.parse(requireJson(name, () => toJson(data ?? null)));
  const checked = await conform(shape.check, candidate, () => ({
    code: "INVALID_RESULT",
    message: `${name} ran, but its result does not match its output schema`,
  }));
  return {
    ...requireJson(name, () => content(checked)),
    structuredContent: checked as Record<string, unknown>,
  };
}

function requireJson<Value>(name: string, serialise: () => Value): Value {
  try {
    return serialise();
  } catch (error) {
    throw new ToolbayError({
      code: "INVALID_RESULT",
      message: `${name} ran, but its result is not JSON: ${messageOf(error)}`,
      hint: "Return strings, finite numbers, booleans, null, arrays and plain objects, without cycles.",
    });
  }
}
