import { audio, content, defineTool, embed, image } from "toolbay";
import * as v from "valibot";
import { PIXEL, SILENCE } from "./_media.ts";

const tool = (name, run) => defineTool({ name, description: `The fixture ${name}`, run });

async function ask(ctx, message, form) {
  const answer = await ctx.elicit(message, form);
  return `${answer.action}: ${JSON.stringify(answer.content)}`;
}

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const options = { type: "string", enum: ["option1", "option2", "option3"] };

export default [
  tool("test_simple_text", () => "Some text"),
  tool("test_image_content", () => image(PIXEL)),
  tool("test_audio_content", () => audio(SILENCE)),
  tool("test_embedded_resource", () => embed("test://embedded-resource", "Some text", "text/plain")),
  tool("test_multiple_content_types", () =>
    content("Some text", image(PIXEL), embed("test://mixed-content-resource", "{}", "application/json")),
  ),
  tool("test_error_handling", () => {
    throw new Error("This tool always fails");
  }),
  tool("test_tool_with_logging", (_args, ctx) => {
    for (const step of ["started", "working", "done"]) ctx.log.info(step);
    return "Logged";
  }),
  tool("test_tool_with_progress", (_args, ctx) => {
    for (const done of [0, 50, 100]) ctx.progress(done, 100);
    return "Done";
  }),
  defineTool({
    name: "test_elicitation",
    description: "Asks for a name and an address",
    input: v.object({ message: v.string() }),
    run: ({ message }, ctx) => ask(ctx, message, v.object({ username: v.string(), email: v.string() })),
  }),
  tool("test_elicitation_sep1034_defaults", (_args, ctx) =>
    ask(
      ctx,
      "Each field has a default",
      v.object({
        name: v.optional(v.string(), "John Doe"),
        age: v.optional(v.pipe(v.number(), v.integer()), 30),
        score: v.optional(v.number(), 95.5),
        status: v.optional(v.picklist(["active", "inactive", "pending"]), "active"),
        verified: v.optional(v.boolean(), true),
      }),
    ),
  ),
  tool("test_elicitation_sep1330_enums", (_args, ctx) =>
    ask(ctx, "Each kind of choice", {
      type: "object",
      properties: {
        untitledSingle: options,
        titledSingle: { type: "string", oneOf: titled("value1", "value2") },
        legacyEnum: { type: "string", enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
        untitledMulti: { type: "array", items: options },
        titledMulti: { type: "array", items: { anyOf: titled("value1", "value2") } },
      },
    }),
  ),
];
