import { type Fault, formatFault } from "../api/fault.ts";
import type { HostStatus, PluginStatus } from "../host/types.ts";
import { frameOf } from "./code-frame.ts";
import type { Overview, Problem } from "./messages.ts";

/** The host's status with all that is wrong in one list, errors first. */
export function overviewOf(status: HostStatus): Overview {
  const { projectRoot, plugins, editor, configError } = status;
  const error = (title: string, fault: Fault): Problem => {
    const text = formatFault(fault);
    return { level: "error", title, text, frame: frameOf(projectRoot, text) };
  };
  const warning = (title: string, text: string): Problem => ({ level: "warn", title, text });
  const problems = [
    ...(configError ? [error("The config is invalid", configError)] : []),
    ...plugins.flatMap((plugin) => (plugin.error ? [error(titleOf(plugin), plugin.error)] : [])),
    ...status.problems.map((fault) => error("A tool is withheld", fault)),
    ...plugins.flatMap(({ id, warnings }) => warnings.map((text) => warning(id, text))),
    ...status.warnings.map((text) => warning("Project", text)),
  ];
  return { projectRoot, plugins, problems, editor };
}

function titleOf({ id, state, version }: PluginStatus): string {
  if (state === "idle") return `${id} has stopped`;
  return `${id} failed to load${version ? "; the last good version still serves" : ""}`;
}
