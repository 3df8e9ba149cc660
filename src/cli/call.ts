import process from "node:process";
import { text } from "node:stream/consumers";
import { textOf } from "../api/content.ts";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { isRecord } from "../api/schema.ts";
import { formatProgress, renderResult } from "../dev/format.ts";
import { HOST_SOURCE } from "../host/log.ts";
import { EXIT, logToStderr, print, printError } from "./output.ts";
import { withHost } from "./with-host.ts";

export async function call(
  tool: string,
  json: string | undefined,
  options: { project?: string; json?: boolean; record?: string },
): Promise<number> {
  const args = parseArguments(json === "-" ? await text(process.stdin) : json);
  const recorder =
    options.record === undefined
      ? undefined
      : new (await import("../testing/recorder.ts")).Recorder(options.record);
  return await withHost(
    { projectRoot: options.project, createEditor: recorder?.createEditor },
    async (host) => {
      logToStderr(host, ({ source, level }) => ![HOST_SOURCE, "editor"].includes(source) || level === "warn");
      const result = await host.callTool(tool, args, {
        onProgress: (progress) => printError(`[progress] ${formatProgress(progress)}`),
      });
      if (options.json) print(JSON.stringify(result, undefined, 2));
      else (result.isError ? printError : print)(renderResult(result));
      if (recorder) printError(recorder.save());
      if (!result.isError) return EXIT.ok;
      return textOf(result).startsWith("NOT_FOUND:") ? EXIT.usage : EXIT.failed;
    },
  );
}

export function parseArguments(json = "{}"): Record<string, unknown> {
  try {
    const args: unknown = JSON.parse(json);
    if (isRecord(args)) return args;
    throw new Error("expected an object");
  } catch (error) {
    throw new ToolbayError({
      code: "USAGE",
      message: `The arguments are not a JSON object: ${messageOf(error)}`,
      hint: `Quote them for your shell, as in '{"name":"Ada"}', or give - and pipe them in.`,
    });
  }
}
