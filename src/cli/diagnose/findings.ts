/** What `check` and `doctor` both read from a settled host. */
import { type Fault, formatFault } from "../../api/fault.ts";
import { count } from "../../dev/format.ts";
import type { HostStatus } from "../../host/index.ts";

export interface Finding {
  status: "ok" | "warn" | "fail" | "skip";
  message: string;
  fix?: string;
}

export function failure({ hint, ...fault }: Fault): Finding {
  const fix = hint ?? `Mend ${fault.location?.file ?? "that"}. A running host takes in the save.`;
  return { status: "fail", message: formatFault(fault), fix };
}

/** Load errors, name clashes and withheld tools. */
export function pluginFaults({ plugins, problems }: HostStatus): Fault[] {
  const failures = plugins.flatMap(({ error, file }) =>
    error ? [{ ...error, location: error.location ?? { file } }] : [],
  );
  return [...failures, ...problems];
}

export function pluginWarnings({ plugins, warnings }: HostStatus): string[] {
  const own = plugins.flatMap(({ file, warnings }) =>
    warnings.map((warning) => (warning.startsWith(file) ? warning : `${file}: ${warning}`)),
  );
  return [...warnings, ...own];
}

/** Such as "2 plugins loaded, with 5 tools; 1 disabled". */
export function pluginTally({ plugins }: HostStatus): string {
  const enabled = plugins.filter(({ state }) => state !== "disabled");
  const loaded = enabled.filter(({ error }) => !error);
  const tools = loaded.flatMap((plugin) => plugin.tools);
  const others = { failed: enabled.length - loaded.length, disabled: plugins.length - enabled.length };
  return [
    `${count(loaded.length, "plugin")} loaded, with ${count(tools.length, "tool")}`,
    ...Object.entries(others).flatMap(([state, number]) => (number > 0 ? [`${number} ${state}`] : [])),
  ].join("; ");
}
