import { setTimeout as delay } from "node:timers/promises";
import { formatFault } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import { pluginFaults } from "./diagnose/findings.ts";
import { EXIT, print, printError } from "./output.ts";
import { withHost } from "./with-host.ts";

/** A script gets no later notice as a client would, so this waits longer for a slow plugin than a list does. */
const PATIENCE_MS = 3000;

export function list(options: { project?: string; json?: boolean }): Promise<number> {
  return withHost({ projectRoot: options.project }, async (host) => {
    await Promise.race([host.settle(), delay(PATIENCE_MS, undefined, { ref: false })]);
    const tools = await host.listTools();
    print(options.json ? JSON.stringify(tools, undefined, 2) : toTable(tools));

    const status = host.status();
    const { configError, plugins, warnings } = status;
    const errors = [
      ...[configError ?? [], pluginFaults(status)].flat().map(formatFault),
      ...plugins.flatMap(({ id, state }) =>
        state === "loading" ? [`The plugin "${id}" is still loading`] : [],
      ),
    ];
    for (const line of [...warnings, ...errors]) printError(line);
    // One broken plugin does not make the list wrong. `toolbay check` is the command that fails for it.
    return configError ? EXIT.failed : EXIT.ok;
  });
}

function toTable(tools: ToolListing[]): string {
  const width = Math.max(0, ...tools.map(({ name }) => name.length));
  const firstSentence = (text = ""): string => text.split(/(?<=\.)\s|\n/)[0] ?? "";
  return tools
    .map(({ name, description }) => `${name.padEnd(width)}  ${firstSentence(description)}`.trimEnd())
    .join("\n");
}
