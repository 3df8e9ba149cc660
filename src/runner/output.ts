import type { Readable } from "node:stream";
import { MAX_LOG_LENGTH } from "../plugin-process/messages.ts";

/** How long the start of a line waits for its end. */
const PARTIAL_LINE_MS = 50;

/** Reports a stream line by line. Unlike `readline` it bounds a line that never ends, in size and in time. */
export function readLines(stream: Readable | null, onLine: (line: string) => void): void {
  let partial = "";
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    if (partial) onLine(partial);
    partial = "";
  };
  stream?.setEncoding("utf8").on("end", flush).on("error", flush);
  stream?.on("data", (chunk: string) => {
    clearTimeout(timer);
    const lines = (partial + chunk).split(/\r?\n/);
    partial = lines.pop() ?? "";
    for (const line of lines) if (line) onLine(line);
    if (partial.length > MAX_LOG_LENGTH) flush();
    else if (partial) timer = setTimeout(flush, PARTIAL_LINE_MS).unref();
  });
}
