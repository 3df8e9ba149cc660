import { Buffer } from "node:buffer";
import { MAX_MESSAGE_BYTES } from "./messages.ts";

const NEWLINE = 0x0a;
const KEPT_BYTES = 256;

interface LineListener {
  line(bytes: Buffer): void;
  /** A line over the limit, of which only the two ends were kept. */
  overlong(start: string, end: string): void;
}

/** Splits a stream into lines in linear time and bounded memory. */
export class LineSplitter {
  readonly #listener: LineListener;
  #parts: Buffer[] = [];
  #length = 0;
  #start: string | undefined;

  constructor(listener: LineListener) {
    this.#listener = listener;
  }

  push(chunk: Buffer): void {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      this.#add(chunk.subarray(from, end));
      this.endLine();
      from = end + 1;
    }
    if (from < chunk.length) this.#add(chunk.subarray(from));
  }

  endLine(): void {
    const start = this.#start;
    const bytes = this.#parts.length === 1 ? (this.#parts[0] as Buffer) : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#length = 0;
    this.#start = undefined;
    if (start !== undefined) this.#listener.overlong(start, bytes.toString());
    else if (bytes.some((byte) => byte > 0x20)) this.#listener.line(bytes);
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.#length += part.length;
    if (this.#length <= MAX_MESSAGE_BYTES) return;
    const bytes = Buffer.concat(this.#parts);
    this.#start ??= bytes.toString("utf8", 0, KEPT_BYTES);
    this.#parts = [bytes.subarray(-KEPT_BYTES)];
  }
}
