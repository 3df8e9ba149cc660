import process from "node:process";
import type { Host, LogEntry } from "../host/index.ts";

/** What scripts can tell from a command's exit code. */
export const EXIT = {
  ok: 0,
  /** The tool answered with an error, or a plugin or the config is broken. */
  failed: 1,
  /** The command line is wrong, or names a tool that does not exist. */
  usage: 2,
} as const;

const MAX_UNREAD_BYTES = 1024 * 1024;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Writes the host's log to stderr, from its start. */
export function logToStderr(host: Host, isWanted: (entry: LogEntry) => boolean = () => true): void {
  const write = (entries: LogEntry[]): void => {
    const lines = entries.filter(isWanted).map(({ level, source, message }) => {
      return `[${source}] ${level === "info" ? "" : `${level}: `}${message}`;
    });
    // A client that never reads stderr must not make the host grow.
    if (lines.length > 0 && process.stderr.writableLength < MAX_UNREAD_BYTES) printError(lines.join("\n"));
  };
  write(host.recentLog());
  // After the turn's answers, which a write to stderr would otherwise hold up.
  const due: LogEntry[] = [];
  const flush = (): void => write(due.splice(0));
  host.events.on("log", (entry) => due.push(entry) === 1 && setTimeout(flush));
  process.on("exit", flush);
}
