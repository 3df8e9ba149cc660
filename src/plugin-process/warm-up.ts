import { setImmediate as nextTurn } from "node:timers/promises";
import { Channel } from "./channel.ts";
import type { HostLink } from "./context.ts";
import type { HostMethods, ProcessMethods } from "./messages.ts";
import { serve } from "./serve.ts";

/** V8 compiles a function at its first call, but learns its types only after several. */
const ROUNDS = 10;

const sibling = (name: string): string => JSON.stringify(new URL(name, import.meta.url));

/** Plays the host to throwaway tools while a spare waits, so that the whole path is warm when a save needs it. */
export async function warmUp(preloaded: string[], isTaken: () => boolean): Promise<void> {
  const code = `
    import { defineTool } from ${sibling("api.mjs")};
    ${declareInput(preloaded.find((url) => url.includes("/node_modules/zod/")))}
    export const typed = defineTool({ name: "typed", description: "", input, run: (args) => args });
    export const raw = defineTool({ name: "raw", description: "", run: () => "" });`;
  const host = new Channel<HostMethods, ProcessMethods>((batch) => link.receive(batch));
  const link: HostLink = new Channel((batch) => host.receive(batch));
  serve(link);
  const invocation = { action: "call", args: { count: 1, flag: true, kinds: ["a"] } } as const;
  for (let round = 0; round < ROUNDS; round++) {
    await nextTurn();
    if (isTaken()) return;
    await host.request("load", { code, options: {}, projectRoot: "" });
    for (const key of ["tool typed", "tool raw"]) await host.request("invoke", { callId: 0, key, invocation });
  }
}

/** The everyday kinds of field, in the library that the spare's plugin uses. */
function declareInput(zodUrl: string | undefined): string {
  return zodUrl
    ? `import * as z from ${JSON.stringify(zodUrl)};
      const input = z.object({
        text: z.string().describe("").default(""),
        count: z.number().int().min(0).optional(),
        flag: z.boolean(),
        kinds: z.array(z.enum(["a"])),
      });`
    : `import * as v from ${sibling("valibot.mjs")};
      const input = v.object({
        text: v.optional(v.pipe(v.string(), v.description("")), ""),
        count: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
        flag: v.boolean(),
        kinds: v.array(v.picklist(["a"])),
      });`;
}
