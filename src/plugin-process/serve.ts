import pLimit from "p-limit";
import type { HostLink } from "./context.ts";
import { PluginRuntime } from "./runtime.ts";

/** Answers the host: loads what it sends, and lets the latest plugin take its requests. */
export function serve(host: HostLink, onLoad: () => void = () => {}): void {
  // A process that reads definitions is sent many plugins at once, and has to show which of them hangs.
  const inTurn = pLimit(1);
  host.handlers = {
    ping: () => {},
    load(params) {
      onLoad();
      const runtime = new PluginRuntime(host, params.projectRoot);
      Object.assign(host.handlers, runtime.handlers);
      return inTurn(() => runtime.load(params));
    },
  };
}
