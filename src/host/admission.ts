import { ToolbayError } from "../api/fault.ts";

const MAX_OPEN_CALLS = 10_000;
const MAX_OPEN_BYTES = 256 * 1024 * 1024;
/** Far less than it takes to overflow the stack of `JSON.stringify`, or of a validator. */
const MAX_ARGUMENT_DEPTH = 500;
/** About what a value takes in memory, besides its text. */
const VALUE_BYTES = 16;

/** Bounds what the open calls of one party make the host hold, so that a flood refuses only its own calls. */
export class Admission {
  #calls = 0;
  #bytes = 0;

  /** Throws, or gives what to hand to `leave` when the call has ended. */
  enter(args: unknown): number {
    if (this.#calls >= MAX_OPEN_CALLS) throw refusal(`${MAX_OPEN_CALLS} calls are open already`);
    const bytes = sizeOf(args, 1);
    if (this.#bytes + bytes > MAX_OPEN_BYTES)
      throw refusal(`The arguments of open calls would come to over ${MAX_OPEN_BYTES >> 20} MiB`);
    this.#calls++;
    this.#bytes += bytes;
    return bytes;
  }

  leave(bytes: number): void {
    this.#calls--;
    this.#bytes -= bytes;
  }
}

function sizeOf(value: unknown, depth: number): number {
  if (typeof value === "string") return VALUE_BYTES + value.length;
  if (typeof value !== "object" || value === null) return VALUE_BYTES;
  if (depth > MAX_ARGUMENT_DEPTH) {
    const hint = "Flatten the data, or pass it as text.";
    throw refusal(`The arguments are nested more than ${MAX_ARGUMENT_DEPTH} deep`, hint);
  }
  let bytes = VALUE_BYTES;
  if (Array.isArray(value)) for (const item of value) bytes += sizeOf(item, depth + 1);
  else for (const key in value) bytes += key.length + sizeOf(value[key as keyof object], depth + 1);
  return bytes;
}

function refusal(message: string, hint = "Wait for some to finish."): ToolbayError {
  return new ToolbayError({ code: "LIMIT_EXCEEDED", message, hint });
}
