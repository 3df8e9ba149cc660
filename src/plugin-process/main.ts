/** The program of every plugin process, on Node and on Deno. */
import process from "node:process";
import { format } from "node:util";
import { Channel } from "./channel.ts";
import type { HostLink } from "./context.ts";
import { serve } from "./serve.ts";
import { describeThrown } from "./thrown.ts";
import { warmUp } from "./warm-up.ts";

const send = process.send?.bind(process);
if (!send) throw new Error("This program is started by the toolbay host");
// Some libraries report to a parent process if they see one.
process.send = undefined;

const host: HostLink = new Channel((batch) => send(batch));

let isTaken = false;
serve(host, () => {
  isTaken = true;
});

// A forgotten `await` leaves the plugin's state sound, so its other calls carry on.
process.on("unhandledRejection", (reason) => {
  host.notify("log", { level: "error", message: format("Unhandled rejection:", reason) });
});
// After an uncaught exception nothing is certain, so the host ends this process.
process.on("uncaughtException", (error) => host.notify("crashed", describeThrown(error, "PLUGIN_CRASHED")));
process.on("disconnect", () => process.exit());

const preloaded = process.argv.splice(2);
// A package that fails here fails again when the plugin imports it, which is when it can be reported.
await Promise.allSettled(preloaded.map((url) => import(url)));
process.on("message", (batch: string) => host.receive(batch));
// Not every flavour of Zod can rehearse, and a spare serves all the same.
await warmUp(preloaded, () => isTaken).catch(() => {});
