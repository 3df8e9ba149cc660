import { formatFault, ToolbayError } from "../../api/fault.ts";
import { count } from "../../dev/format.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "../clients/catalog.ts";
import { readEntry } from "../clients/client-file.ts";
import { EXIT, print } from "../output.ts";
import { withHost } from "../with-host.ts";
import { limitsReached } from "./client-limits.ts";
import { pluginFaults, pluginTally, pluginWarnings } from "./findings.ts";

export function check(options: { project?: string; client?: ClientName[]; json?: boolean }): Promise<number> {
  return withHost({ projectRoot: options.project }, async (host) => {
    await host.settle();
    const tools = await host.listTools();
    const status = host.status();
    const clients = [
      ...new Set(options.client ?? CLIENT_NAMES.filter((name) => isSetUp(host.projectRoot, name))),
    ];

    const errors = status.configError ? [status.configError] : pluginFaults(status);
    const warnings = [
      ...(status.configError ? [] : pluginWarnings(status)),
      ...clients.flatMap((name) =>
        limitsReached(name, tools).map((harm) => `${CLIENTS[name].title} ${harm}`),
      ),
    ];
    const ok = errors.length === 0;
    if (options.json) {
      const plugins = status.plugins.map(({ id, file, state, runtime, tools }) => {
        return {
          id,
          file,
          state: state === "idle" || state === "running" ? "loaded" : state,
          runtime,
          tools,
        };
      });
      print(JSON.stringify({ ok, errors, warnings, plugins, clients }, undefined, 2));
    } else {
      for (const warning of warnings) print(`warning: ${warning}`);
      for (const error of errors) print(`error: ${formatFault(error)}`);
      const totals = `${count(errors.length, "error")}, ${count(warnings.length, "warning")}.`;
      print(status.configError ? totals : `${pluginTally(status)}. ${totals}`);
    }
    return ok ? EXIT.ok : EXIT.failed;
  });
}

/** A client's file that cannot be read is for `doctor` to report: it says nothing of the plugins. */
function isSetUp(root: string, name: ClientName): boolean {
  try {
    return readEntry(root, CLIENTS[name]) !== undefined;
  } catch (error) {
    if (error instanceof ToolbayError) return false;
    throw error;
  }
}
