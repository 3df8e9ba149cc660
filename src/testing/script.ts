import { AssertionError } from "node:assert";
import { messageOf, ToolbayError } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import { didYouMean } from "../config/suggest.ts";
import { toCatalogue } from "../editor/catalogue.ts";
import { toReply, toValue } from "../editor/replies.ts";
import { describeRequest, type EditorRequest } from "./editor-request.ts";
import type { StandIn } from "./stand-in.ts";

type Run = (args: Record<string, unknown>) => unknown;

export type ScriptedTool = Run | (Partial<Omit<ToolListing, "name">> & { run: Run });

/**
 * An editor made of functions. What one throws reaches the plugin as the editor's failure, except a failed
 * assertion, which fails the test.
 */
export interface EditorScript {
  /** Answers `ctx.editor.call`, by name. As in Unity, a value with `success: false` is a failure. */
  tools?: Record<string, ScriptedTool>;
  /** Answers `ctx.editor.evaluate`. It gets the C#, which is neither compiled nor run. */
  evaluate?(csharp: string): unknown;
}

const NO_EDITOR = {
  code: "EDITOR_OFFLINE",
  message: "This test has no editor",
  hint: 'Give loadPlugin an "editor" or a "recording".',
} as const;

export const OFFLINE: StandIn = {
  status: { state: "offline", detail: `${NO_EDITOR.message}. ${NO_EDITOR.hint}` },
  tools: [],
  answer: () => Promise.reject(new ToolbayError(NO_EDITOR)),
};

export function fromScript({ tools = {}, evaluate }: EditorScript): StandIn {
  const scripted = new Map(
    Object.entries(tools).map(([name, tool]) => [name, typeof tool === "function" ? { run: tool } : tool]),
  );

  async function run(request: EditorRequest): Promise<unknown> {
    if ("csharp" in request) {
      return evaluate
        ? await evaluate(request.csharp)
        : unscripted(request, 'Give the script an "evaluate".');
    }
    const { tool, args } = request;
    const found = scripted.get(tool);
    if (!found) unscripted(request, didYouMean(tool, scripted.keys()) ?? 'Add it to the script\'s "tools".');
    return toValue(tool, toReply(await found.run(args)));
  }

  return {
    status: { state: "ready" },
    tools: toCatalogue([...scripted].map(([name, tool]) => ({ ...tool, name }))),
    answer: (request) =>
      run(request).catch((error) => {
        if (error instanceof ToolbayError || error?.name === "AssertionError") throw error;
        throw new ToolbayError({ code: "EDITOR_CALL_FAILED", message: messageOf(error) });
      }),
  };
}

function unscripted(request: EditorRequest, hint: string): never {
  const message = `The scripted editor has no answer to ${describeRequest(request)}\n${hint}`;
  throw new AssertionError({ message });
}
