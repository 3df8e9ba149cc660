import { setImmediate as nextTurn } from "node:timers/promises";
import { Channel } from "./channel.ts";
import { PluginRuntime } from "./runtime.ts";

/** V8 compiles a function at its first call, but learns its types only after several. */
const ROUNDS = 10;

const sibling = (name: string): string => JSON.stringify(new URL(name, import.meta.url));

/** Loads and calls throwaway tools while a spare waits, so that the whole path is warm when a save needs it. */
export async function warmUp(preloaded: string[], isTaken: () => boolean): Promise<void> {
  const code = `
    import { defineTool } from ${sibling("api.mjs")};
    ${declareInput(preloaded.find((url) => url.includes("/node_modules/zod/")))}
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

/** In the library that the spare's plugin uses. */
function declareInput(zodUrl: string | undefined): string {
  return zodUrl
    ? `import * as z from ${JSON.stringify(zodUrl)};
      const input = z.object({ text: z.string().describe("").default(""), n: z.number().int().optional() });`
    : `import * as v from ${sibling("valibot.mjs")};
      const input = v.object({ text: v.optional(v.pipe(v.string(), v.description("")), ""), n: v.number() });`;
}
