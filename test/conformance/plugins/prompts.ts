import { content, definePrompt, embed, image } from "toolbay";
import * as v from "valibot";
import { PIXEL } from "./_media.ts";

export default [
  definePrompt({ name: "test_simple_prompt", description: "Takes nothing", render: () => "Say hello" }),
  definePrompt({
    name: "test_prompt_with_arguments",
    description: "Takes two arguments",
    input: v.object({ arg1: v.string(), arg2: v.string() }),
    complete: { arg1: (typed) => [`${typed}ing`] },
    render: ({ arg1, arg2 }) => `Compare ${arg1} with ${arg2}`,
  }),
  definePrompt({
    name: "test_prompt_with_embedded_resource",
    description: "Carries a document",
    input: v.object({ resourceUri: v.string() }),
    render: ({ resourceUri }) => content(embed(resourceUri, "Some text", "text/plain"), "Sum this up"),
  }),
  definePrompt({
    name: "test_prompt_with_image",
    description: "Carries an image",
    render: () => content(image(PIXEL), "Describe this"),
  }),
];
