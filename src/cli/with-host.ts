import { constants } from "node:os";
import process from "node:process";
import { createHost, type Host, type HostOptions } from "../host/index.ts";

/** Runs a one-shot command against a host of its own, and leaves no process behind. */
export async function withHost<Value>(
  options: HostOptions,
  work: (host: Host) => Promise<Value>,
): Promise<Value> {
  const host = await createHost({ watch: false, ...options });
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.once(signal, () => void host.close().then(() => process.exit(128 + constants.signals[signal])));
  }
  try {
    return await work(host);
  } finally {
    await host.close();
  }
}
