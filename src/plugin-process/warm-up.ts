import { setImmediate as nextTurn } from "node:timers/promises";
import { Channel } from "./channel.ts";
import type { HostLink } from "./context.ts";
import { PROVIDED } from "./link.ts";
import type { HostMethods, ProcessMethods } from "./messages.ts";
import { serve } from "./serve.ts";

/** V8 compiles a function at its first call, but learns its types only after several. */
const ROUNDS = 10;

/** Plays the host to throwaway tools while a spare waits, so that the whole path is warm when a save needs it. */
export async function warmUp(preloaded: string[], isTaken: () => boolean): Promise<void> {
  const zodUrl = preloaded.find((url) => url.includes("/node_modules/zod/"));
  // Its imports and exports are spelt as esbuild spells them, which `link` goes by.
  const code = `import{defineTool}from"${PROVIDED.toolbay}";${declareInput(zodUrl)}
    const typed = defineTool({ name: "typed", description: "", input, run: (args) => args });
    const raw = defineTool({ name: "raw", description: "", run: () => "" });export{typed as default,raw};\n`;
  const host = new Channel<HostMethods, ProcessMethods>((batch) => plugin.receive(batch));
  const plugin: HostLink = new Channel((batch) => host.receive(batch));
  serve(plugin);
  const invocation = { action: "call", args: { count: 1, flag: true, kinds: ["a"] } } as const;
  for (let round = 0; round < ROUNDS; round++) {
    await nextTurn();
    if (isTaken()) return;
    // The module loader needs warming too, and `link` leaves to it what does not begin with its imports.
    await host.request("load", { code: round % 2 ? code : `;${code}`, options: {}, projectRoot: "" });
    for (const key of ["tool typed", "tool raw"])
      await host.request("invoke", { callId: 0, key, invocation });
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
    : `import*as v from"${PROVIDED.valibot}";
      const input = v.object({
        text: v.optional(v.pipe(v.string(), v.description("")), ""),
        count: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
        flag: v.boolean(),
        kinds: v.array(v.picklist(["a"])),
      });`;
}
