import pLimit from "p-limit";
import type { HostLink } from "./context.ts";
import { PluginRuntime } from "./runtime.ts";

/** Makes each text unique, so that V8 cannot take it from its cache. */
let rousings = 0;

/** Answers the host: loads what it sends, and lets the latest plugin take its requests. */
export function serve(host: HostLink, onLoad: () => void = () => {}): void {
  // A process that reads definitions is sent many plugins at once, and has to show which of them hangs.
  const inTurn = pLimit(1);
  host.handlers = {
    ping: () => {},
    // After a sleep, V8's compiler is out of the processor's caches. Compiling a tiny function warms it.
    rouse: () =>
      void new Function(`return [{ run: async ({ a }) => a + ${++rousings} }, new Error().stack]`)(),
    load(params) {
      onLoad();
      const runtime = new PluginRuntime(host, params.projectRoot);
      Object.assign(host.handlers, runtime.handlers);
      return inTurn(() => runtime.load(params));
    },
  };
}
