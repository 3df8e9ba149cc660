import { setImmediate as nextTurn } from "node:timers/promises";
import { Channel } from "./channel.ts";
import { PluginRuntime } from "./runtime.ts";

/** V8 compiles a function at its first call, but learns its types only after several. */
const ROUNDS = 10;

/** Loads and calls throwaway tools while a spare waits, so that the whole path is warm when a save needs it. */
export async function warmUp(isTaken: () => boolean): Promise<void> {
  const sibling = (name: string): string => JSON.stringify(new URL(name, import.meta.url));
  const code = `
    import { defineTool } from ${sibling("api.mjs")};
    import * as v from ${sibling("valibot.mjs")};
    const input = v.object({ text: v.optional(v.pipe(v.string(), v.description("")), ""), n: v.number() });
    export const typed = defineTool({ name: "typed", description: "", input, run: (args) => args });
    export const raw = defineTool({ name: "raw", description: "", run: () => "" });`;
  for (let round = 0; round < ROUNDS; round++) {
    await nextTurn();
    if (isTaken()) return;
    const runtime = new PluginRuntime(new Channel(() => {}), "");
    await runtime.load({ code, options: {}, projectRoot: "" });
    for (const key of ["tool typed", "tool raw"]) {
      await runtime.handlers.invoke({ callId: 0, key, invocation: { action: "call", args: { n: 0 } } });
    }
  }
}
