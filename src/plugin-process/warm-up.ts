import { Channel } from "./channel.ts";
import { PluginRuntime } from "./runtime.ts";

/** Loads and calls throwaway tools, so that a spare has compiled the whole path before a save needs it. */
export async function warmUp(): Promise<void> {
  const sibling = (name: string): string => JSON.stringify(new URL(name, import.meta.url));
  const code = `
    import { defineTool } from ${sibling("api.mjs")};
    import * as v from ${sibling("valibot.mjs")};
    const input = v.object({ text: v.optional(v.pipe(v.string(), v.description("")), ""), n: v.number() });
    export const typed = defineTool({ name: "typed", description: "", input, run: (args) => args });
    export const raw = defineTool({ name: "raw", description: "", run: () => "" });`;
  const runtime = new PluginRuntime(new Channel(() => {}), "");
  await runtime.load({ code, options: {}, projectRoot: "" });
  for (const key of ["tool typed", "tool raw"]) {
    await runtime.handlers.invoke({ callId: 0, key, invocation: { action: "call", args: { n: 0 } } });
  }
}
