import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { messageOf, ToolbayError } from "../api/fault.ts";
import { didYouMean } from "../config/suggest.ts";
import type { Host } from "../host/types.ts";

/** Each save is a new process. A call after it waits this long, for a debugger to attach and set its breakpoints. */
export const REATTACH_MS = 2000;

/** A runtime whose debugging port is taken would carry on without one. 0 becomes a port that lasts over saves. */
export async function reserveInspectPort(port: number): Promise<number> {
  const probe = createServer();
  await once(probe.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    const hint = "Choose another with --inspect-port, or 0 for any free one.";
    throw new ToolbayError({
      code: "USAGE",
      message: `Cannot open the debugger's port: ${messageOf(error)}`,
      hint,
    });
  });
  const reserved = (probe.address() as AddressInfo).port;
  await once(probe.close(), "close");
  return reserved;
}

export function requireInspectable(host: Host, id: string): void {
  const ids = host.status().plugins.flatMap((plugin) => (plugin.state === "disabled" ? [] : [plugin.id]));
  if (ids.includes(id)) return;
  throw new ToolbayError({
    code: "USAGE",
    message: `No enabled plugin has the id "${id}"`,
    hint: didYouMean(id, ids) ?? "A plugin's id is its file's name, without the extension.",
  });
}
