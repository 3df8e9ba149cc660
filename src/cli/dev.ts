import { ToolbayError } from "../api/fault.ts";
import { type DevOptions, dev } from "../dev/dev.ts";
import { parseArguments } from "./call.ts";
import { untilSignal } from "./signals.ts";
import { tuneV8 } from "./tune-v8.ts";

export function devCommand(json: string | undefined, options: DevOptions): Promise<void> {
  if (json !== undefined && options.call === undefined) {
    const hint = `Name the tool, as in: toolbay dev --call greet '{"name":"Ada"}'`;
    throw new ToolbayError({ code: "USAGE", message: "Arguments need --call TOOL", hint });
  }
  tuneV8();
  return dev(parseArguments(json), options, untilSignal);
}
