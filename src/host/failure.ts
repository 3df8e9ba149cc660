import { type Fault, formatFault } from "../api/fault.ts";

const MAX_RETRY_DELAY_MS = 60_000;
const IMPORT_RETRY_DELAY_MS = 2000;

/** Why the files on disk are not what serves. */
export interface Failure {
  fault: Fault;
  /** How often these same files have failed. */
  count: number;
  /** When to try again although no known input has changed: the cause may lie elsewhere. */
  retryAt: number;
}

export function recordFailure(fault: Fault, previous: Failure | undefined, hasLastGood: boolean): Failure {
  const count = (previous?.count ?? 0) + 1;
  return { fault, count, retryAt: Date.now() + retryDelay(fault, count, hasLastGood) };
}

function retryDelay({ code }: Fault, count: number, hasLastGood: boolean): number {
  const backOff = Math.min(MAX_RETRY_DELAY_MS, 1000 * 2 ** count);
  // No plugin code ran, so trying is cheap. A package or Deno itself may have been installed since.
  if (code === "BUILD_FAILED" || code === "RUNTIME_MISSING") return 0;
  // Another try would stop the last good version again.
  if (code === "SETUP_FAILED") return hasLastGood ? Number.POSITIVE_INFINITY : backOff;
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
