import type { EditorStatus } from "../api/editor.ts";
import { resolvePath } from "../config/paths.ts";
import { findTool } from "../editor/catalogue.ts";
import type { Editor, EditorCall, EditorOptions, EditorTool } from "../editor/editor.ts";
import { toResult } from "../editor/replies.ts";
import type { EditorRequest } from "./editor-request.ts";

/** Gives the value of a request, or throws as the editor would. */
export type Answer = (request: EditorRequest, call: EditorCall) => unknown;

/** What takes the editor's place in a test. */
export interface StandIn {
  status: Omit<EditorStatus, "projectPath">;
  tools: EditorTool[];
  answer: Answer;
}

/** The three ways to ask an editor, brought down to one. A tool has two names, and `answer` sees only one. */
export function askThrough(
  answer: Answer,
  tools: () => EditorTool[],
): Pick<Editor, "call" | "callForResult" | "evaluate"> {
  const call: Editor["call"] = async (name, args, terms) => {
    const tool = findTool(tools(), name);
    if (tool) terms.permit?.(tool);
    return await answer({ tool: tool?.editorName ?? name, args }, terms);
  };
  return {
    call,
    async callForResult(name, args, terms) {
      const value = await call(name, args, { ...terms, checksArguments: true });
      return await toResult(name, { value }, findTool(tools(), name)?.listing.outputSchema);
    },
    evaluate: async (csharp, terms) => await answer({ csharp }, terms),
  };
}

export function openStandIn({ status, tools, answer }: StandIn, options: EditorOptions): Editor {
  const projectPath = resolvePath(options.projectRoot, options.config.projectPath);
  // A script that never answers must not outlast the call's deadline.
  const answerInTime: Answer = (request, call) =>
    new Promise((done, fail) => {
      call.signal.throwIfAborted();
      call.signal.addEventListener("abort", () => fail(call.signal.reason), { once: true });
      Promise.resolve(answer(request, call)).then(done, fail);
    });
  options.onTools(tools);
  return {
    ...askThrough(answerInTime, () => tools),
    attach: async () => {},
    status: () => ({ ...status, projectPath }),
    close: async () => {},
  };
}
