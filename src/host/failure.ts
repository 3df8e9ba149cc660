import { type Fault, formatFault } from "../api/fault.ts";

const MAX_RETRY_DELAY_MS = 60_000;
const IMPORT_RETRY_DELAY_MS = 2000;

/** How far a version got. A `setup` can fail with any code, since it passes on what `ctx` throws. */
export type Phase = "load" | "setup";

/** Why the files on disk are not what serves. */
export interface Failure {
  fault: Fault;
  /** How often these same files have failed. */
  count: number;
  /** When to try again although no known input has changed: the cause may lie elsewhere. */
  retryAt: number;
}

export function recordFailure(
  fault: Fault,
  phase: Phase,
  previous: Failure | undefined,
  hasLastGood: boolean,
): Failure {
  const count = (previous?.count ?? 0) + 1;
  return { fault, count, retryAt: Date.now() + retryDelay(fault, phase, count, hasLastGood) };
}

function retryDelay({ code }: Fault, phase: Phase, count: number, hasLastGood: boolean): number {
  const backOff = Math.min(MAX_RETRY_DELAY_MS, 1000 * 2 ** count);
  // Another try would stop the last good version again.
  if (phase === "setup") return hasLastGood ? Number.POSITIVE_INFINITY : backOff;
  // No plugin code ran, so trying is cheap. A package or Deno itself may have been installed since.
  if (code === "BUILD_FAILED" || code === "RUNTIME_MISSING") return 0;
  // The network may be back. Each try starts a process, which a run of calls should not have to wait for.
  if (code === "IMPORT_FAILED") return count < 3 ? 0 : IMPORT_RETRY_DELAY_MS;
  // A data file may be back.
  if (code === "LOAD_FAILED" || code === "PLUGIN_CRASHED") return count < 3 ? 0 : backOff;
  return Number.POSITIVE_INFINITY;
}

export function staleNotice(id: string, { fault }: Failure): string {
  const news = `The latest save of the plugin "${id}" failed to load, so this result is stale`;
  return `${news}: it came from the previous, last good version.\n${formatFault(fault)}`;
}
