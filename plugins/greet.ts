import { defineTool } from "toolbay";
import * as v from "valibot";

export const greet = defineTool({
  name: "greet",
  description: "Greet someone. Edit plugins/greet.ts, and the next call runs your version.",
  annotations: { readOnlyHint: true },
  input: v.object({ name: v.optional(v.pipe(v.string(), v.description("Who to greet")), "world") }),
  run: ({ name }) => `Hello, ${name}`,
});
