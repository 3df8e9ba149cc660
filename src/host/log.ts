import type { LogLevel } from "../api/context.ts";
import { clip } from "../api/fault.ts";
import { MAX_LOG_LENGTH } from "../plugin-process/messages.ts";
import type { LogEntry } from "./types.ts";

export const HOST_SOURCE = "toolbay";
const MAX_LINES_PER_SECOND = 1000;
const KEPT_ENTRIES = 500;

/** The recent log. It is bounded in length and, for each plugin, in rate. */
export class Log {
  readonly #entries: LogEntry[] = [];
  readonly #linesThisSecond = new Map<string, number>();
  readonly #onEntry: (entry: LogEntry) => void;
  #second = 0;

  constructor(onEntry: (entry: LogEntry) => void) {
    this.#onEntry = onEntry;
  }

  recent(): LogEntry[] {
    return [...this.#entries];
  }

  /** Undefined if the line was dropped. */
  write(source: string, level: LogLevel, message: string, topic?: LogEntry["topic"]): LogEntry | undefined {
    const time = Date.now();
    const lines = source === HOST_SOURCE ? 0 : this.#count(source, time);
    if (lines === MAX_LINES_PER_SECOND + 1) {
      this.write(
        HOST_SOURCE,
        "warn",
        `${source} logs over ${MAX_LINES_PER_SECOND} lines a second; the rest are dropped`,
      );
    }
    if (lines > MAX_LINES_PER_SECOND) return undefined;
    const entry: LogEntry = { time, level, source, message: clip(message, MAX_LOG_LENGTH + 100) };
    if (topic) entry.topic = topic;
    if (this.#entries.push(entry) > KEPT_ENTRIES) this.#entries.shift();
    this.#onEntry(entry);
    return entry;
  }

  #count(source: string, time: number): number {
    if (Math.abs(time - this.#second) >= 1000) {
      this.#second = time;
      this.#linesThisSecond.clear();
    }
    const lines = (this.#linesThisSecond.get(source) ?? 0) + 1;
    this.#linesThisSecond.set(source, lines);
    return lines;
  }
}
