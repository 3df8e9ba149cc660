/** Compiled, not run: each line holds only if the types are inferred as it says. */
import {
  definePlugin,
  definePrompt,
  defineResource,
  defineTool,
  image,
  mcpTool,
  type ToolArgs,
} from "toolbay";
import * as v from "valibot";
import { z } from "zod";

type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Equal<Actual, Expected>): void };

const about = { name: "a", description: "" };
const input = v.object({ name: v.optional(v.string(), "world"), tag: v.optional(v.picklist(["x", "y"])) });

defineTool({
  ...about,
  input,
  run(args) {
    typeOf(args.name).is<string>(true);
    typeOf(args.tag).is<"x" | "y" | undefined>(true);
    // @ts-expect-error: there is no such argument
    args.other;
  },
});

defineTool({
  ...about,
  input: z.object({ n: z.number().default(1), size: z.string().transform((text) => text.length) }),
  run: (args) => typeOf(args).is<{ n: number; size: number }>(true),
});

defineTool({
  ...about,
  inputSchema: {
    type: "object",
    properties: {
      n: { type: "integer" },
      top: { type: "integer", default: 10 },
      tags: { type: "array", items: { enum: ["x", "y"] } },
      note: { type: ["string", "null"] },
    },
    required: ["n"],
  },
  run: (args) =>
    typeOf(args).is<{ n: number; top: number; tags?: ("x" | "y")[]; note?: string | null }>(true),
});

const output = v.object({ total: v.number() });
defineTool({ ...about, output, run: async () => ({ total: 1 }) });
// @ts-expect-error: the result does not fit the output schema
defineTool({ ...about, output, run: () => ({ total: "1" }) });
defineTool({ ...about, run: () => image("") });

@mcpTool({ ...about, input })
export class Fits {
  execute({ name }: ToolArgs<typeof input>) {
    return name;
  }
}

// @ts-expect-error: execute wants what the schema does not give
@mcpTool({ ...about, input })
export class Misfits {
  execute({ count }: { count: number }) {
    return count;
  }
}

definePlugin({
  options: v.object({ size: v.number() }),
  setup(ctx) {
    typeOf(ctx.options).is<{ size: number }>(true);
    ctx.registry.registerTool(Fits);
    ctx.registry.onToolsChanged(
      (event) => event.type === "Refreshed" && typeOf(event.toolNames).is<string[]>(true),
    );
  },
});

defineResource({
  ...about,
  uri: "notes://{folder}/{+path}{?from,to}",
  read: (variables) => typeOf(variables).is<Record<"folder" | "path" | "from" | "to", string>>(true),
});

definePrompt({
  ...about,
  input,
  async render({ name }, ctx) {
    const answer = await ctx.elicit("Sure?", v.object({ sure: v.boolean() }));
    if (answer.action === "accept") typeOf(answer.content).is<{ sure: boolean }>(true);
    return name;
  },
});
