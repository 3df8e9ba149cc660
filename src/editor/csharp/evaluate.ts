import { Buffer } from "node:buffer";
import { ToolbayError } from "../../api/fault.ts";
import { isRecord } from "../../api/schema.ts";
import type { Reply } from "../adapter.ts";
import { type CatalogueEntry, findTool } from "../catalogue.ts";
import type { Command, Dispatcher } from "../dispatcher.ts";
import type { EditorCall, EditorOptions } from "../editor.ts";
import { parseExact } from "../exact-json.ts";
import { RELOADING } from "../obstacles.ts";
import { toValue } from "../replies.ts";
import { compilationError } from "./diagnostics.ts";
import { asCommandFile, asScript, type Program, toProgram } from "./program.ts";

// Unity's own MCP gateways list the same two tools, so the `mcp` adapter can evaluate through them.
const SCRIPT_TOOL = "script_eval";
const COMMAND_TOOL = "Unity_RunCommand";
const LONGEST_TIMEOUT_S = 2_000_000;

/** Runs a C# method body with whichever tool the editor has for it, and gives its value. */
export async function evaluate(
  body: string,
  call: EditorCall,
  dispatcher: Dispatcher,
  log: EditorOptions["log"],
): Promise<unknown> {
  const program = toProgram(body);
  const { reply, tool, link } = await dispatcher.run(toCommand(program, call.deadline), call);

  const marked = new RegExp(`${program.marker}:([A-Za-z0-9+/=]+):end`);
  const base64 = marked.exec(JSON.stringify(reply))?.[1];
  if (base64 === undefined) return explainUnmarked(reply, tool, program);

  const json = Buffer.from(base64, "base64").toString();
  const { value, thrown } = parseExact(link.conceal?.(json) ?? json) as { value: unknown; thrown?: string };
  if (thrown !== undefined) throw failedMidway(`The C# threw ${thrown}`);
  if (reply.error === undefined) return value;

  // The bridge fails a run in which any code logged so much as a warning. Pipeline gives the value.
  const logged = reply.error.replace(marked, "").replace(/^\[Log\] *\n/m, "");
  if (/\[(Error|Exception|Assert)\]/.test(logged)) throw failedMidway(logged);
  log("warn", logged);
  return value;
}

function toCommand(program: Program, deadline: number): Command {
  return {
    name: "evaluate",
    choose: (catalogue) => findTool(catalogue, SCRIPT_TOOL) ?? findTool(catalogue, COMMAND_TOOL),
    args({ listing }) {
      if (listing.name === COMMAND_TOOL) return { Code: asCommandFile(program), Title: "toolbay" };
      const { properties } = listing.inputSchema;
      // Its own default of 30 s would otherwise cut a longer deadline short.
      const timeout = Math.min(Math.max(Math.ceil((deadline - Date.now()) / 1000), 1), LONGEST_TIMEOUT_S);
      return { code: asScript(program), ...(isRecord(properties) && "timeout" in properties && { timeout }) };
    },
    unlisted: () =>
      new ToolbayError({
        code: "EDITOR_UNSUPPORTED",
        message: `The editor lists no tool that runs C#: neither ${COMMAND_TOOL} nor "script eval"`,
        hint: `If it is Unity, enable ${COMMAND_TOOL} in Project Settings > AI > Unity MCP Server.`,
      }),
  };
}

/** The wrapper did not reach its last statement. */
function explainUnmarked(reply: Reply, { listing }: CatalogueEntry, program: Program): unknown {
  const { error, value } = reply;
  if (error?.includes("COMPILATION_IN_PROGRESS")) {
    throw new ToolbayError({
      ...RELOADING.fault,
      message: "Unity is still compiling, so the C# did not run",
    });
  }
  if (error?.includes("COMPILATION_ERROR")) throw compilationError(error, asScript(program), program);
  if (error?.includes("COMPILATION_FAILED")) {
    const { compilationLogs, localFixedCode } =
      isRecord(value) && isRecord(value.data) ? value.data : ({} as never);
    throw compilationError(
      `${compilationLogs ?? error}`,
      `${localFixedCode || asCommandFile(program)}`,
      program,
    );
  }
  // A script's value is Pipeline's result, however it came about. The bridge has only the log.
  if (error !== undefined || listing.name === SCRIPT_TOOL) return toValue("evaluate", reply);
  throw failedMidway("The C# ran, but its value is missing from Unity's reply");
}

function failedMidway(message: string): ToolbayError {
  return new ToolbayError({
    code: "EDITOR_CALL_FAILED",
    message,
    hint: "Whatever it had changed stays changed.",
  });
}
