/** What discovery asks of this machine. Files may be missing or half written at any moment. */
import { readFileSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import process from "node:process";
import { parseExactRecord } from "./exact-json.ts";

export function readText(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}

export function readRecord(file: string): Record<string, unknown> {
  return parseExactRecord(readText(file)) ?? {};
}

export function toPid(value: unknown): number | undefined {
  return Number.isInteger(value) && (value as number) > 0 ? (value as number) : undefined;
}

/** A process that is not known might be running. */
export function mayBeRunning(pid: number | undefined): boolean {
  try {
    return pid === undefined || process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function isSameFolder(claimed: unknown, folder: string): boolean {
  if (typeof claimed !== "string" || !isAbsolute(claimed)) return false;
  try {
    // The native call also settles letter case, where the file system ignores it.
    return realpathSync.native(claimed) === realpathSync.native(folder);
  } catch {
    return false;
  }
}
