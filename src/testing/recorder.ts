import { accessSync, closeSync, constants, existsSync, openSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { messageOf, ToolbayError, toFault } from "../api/fault.ts";
import { ancestors, displayPath } from "../config/paths.ts";
import { findTool } from "../editor/catalogue.ts";
import type { Editor, EditorOptions, EditorTool } from "../editor/editor.ts";
import { createEditor } from "../editor/index.ts";
import { keyOfRequest } from "./editor-request.ts";
import {
  type RecordedCall,
  type Recording,
  readRecording,
  recordedFault,
  requestOf,
  writeRecording,
} from "./recording.ts";
import { type Answer, askThrough } from "./stand-in.ts";

const REPEAT_NOTE =
  "It already had a reply to the same request, which a test gets first. To start afresh, delete the file.";

/** Stands between a host and the project's editor, and adds what passes to a recording. */
export class Recorder {
  readonly #file: string;
  readonly #calls: RecordedCall[] = [];
  #editor: { kind: Recording["kind"]; tools: EditorTool[] } | undefined;

  /** Refuses a file that it could not add to, before any command has run in the editor. */
  constructor(file: string) {
    this.#file = existsSync(file) ? realpathSync(file) : resolve(file);
    readRecording(this.#file);
    try {
      accessSync(`${ancestors(dirname(this.#file)).find(existsSync)}/`, constants.W_OK);
      if (existsSync(this.#file)) closeSync(openSync(this.#file, "r+"));
    } catch (error) {
      throw new ToolbayError({ code: "USAGE", message: `Cannot record to ${file}: ${messageOf(error)}` });
    }
  }

  readonly createEditor = (options: EditorOptions): Editor => {
    const editor = createEditor({
      ...options,
      onTools: (tools) => {
        // The list empties when the editor quits, which the call itself may ask for.
        if (tools.length > 0) this.#editor = { kind: editor.status().kind, tools };
        options.onTools(tools);
      },
    });
    const answer: Answer = async (request, call) => {
      const asked = "csharp" in request ? { csharp: request.csharp.split(/\r?\n/) } : request;
      try {
        const value = await ("csharp" in request
          ? editor.evaluate(request.csharp, call)
          : editor.call(request.tool, request.args, call));
        this.#calls.push({ ...asked, value });
        return value;
      } catch (error) {
        const fault = v.safeParse(recordedFault, toFault(error, "TOOL_FAILED"));
        if (fault.success) this.#calls.push({ ...asked, error: fault.output });
        throw error;
      }
    };
    return { ...editor, ...askThrough(answer, () => this.#editor?.tools ?? []) };
  };

  /** Adds to the file, and gives an account of that. Throws if no editor was reached. */
  save(): string {
    if (!this.#editor) {
      throw new ToolbayError({
        code: "EDITOR_OFFLINE",
        message: "Nothing was recorded: the call reached no editor",
        hint: "Record a tool that uses ctx.editor, with the editor open. toolbay doctor checks the connection.",
      });
    }
    const { kind, tools } = this.#editor;
    const earlier = readRecording(this.#file);
    const known = new Set(earlier?.calls.map((call) => keyOfRequest(requestOf(call))));
    // A call that began before the tools were known may have used a tool's other name.
    const added = this.#calls.map((call) => {
      const tool = typeof call.tool === "string" && findTool(tools, call.tool)?.editorName;
      return tool ? { ...call, tool } : call;
    });
    const calls = [...(earlier?.calls ?? []), ...added];
    writeRecording(this.#file, { toolbayRecording: 1, ...earlier, kind, calls, tools });
    const shown = displayPath(resolve(), this.#file);
    const account = `Recorded ${added.length} editor ${added.length === 1 ? "reply" : "replies"} in ${shown}`;
    const isRepeat = added.some((call) => known.has(keyOfRequest(requestOf(call))));
    return isRepeat ? `${account}\n${REPEAT_NOTE}` : account;
  }
}
