import { inspect, stripVTControlCharacters } from "node:util";
import { clip, type FaultCode, ToolbayError } from "../api/fault.ts";
import { BUNDLE_FRAME, type BundlePosition, type ProcessFault } from "./messages.ts";

const MAX_MESSAGE_LENGTH = 100_000;
const MAX_MEMBERS = 5;

/** Anything that plugin code threw, as plain data with its place in the bundle. */
export function describeThrown(thrown: unknown, code: FaultCode): ProcessFault {
  const position = thrown instanceof Error ? positionOf(thrown) : undefined;
  if (thrown instanceof ToolbayError) return { position, ...thrown.fault };
  return {
    code,
    message: clip(stripVTControlCharacters(withCauses(thrown, 3)), MAX_MESSAGE_LENGTH),
    position,
  };
}

/** The innermost frame that is the author's own. */
export function positionOf(error: Error): BundlePosition | undefined {
  const [frame] = stripVTControlCharacters(`${error.stack}`).matchAll(BUNDLE_FRAME);
  return frame && [Number(frame[1]), Number(frame[2])];
}

function withCauses(thrown: unknown, depth: number): string {
  if (!(thrown instanceof Error)) return typeof thrown === "string" ? thrown : inspect(thrown);
  const message = thrown.name === "Error" ? thrown.message : `${thrown.name}: ${thrown.message}`;
  // An AggregateError, such as a refused connection to "localhost", says nothing but through its members.
  const causes = thrown instanceof AggregateError ? thrown.errors.slice(0, MAX_MEMBERS) : [];
  if (thrown.cause !== undefined) causes.push(thrown.cause);
  if (depth === 0) return message;
  return [message, ...causes.map((cause) => withCauses(cause, depth - 1))].join("\nCaused by: ");
}
