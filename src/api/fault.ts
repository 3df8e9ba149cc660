import type { EditorFaultCode } from "./editor.ts";

export type FaultCode =
  | EditorFaultCode
  | "CONFIG_INVALID"
  | "FILE_UNREADABLE"
  | "BUILD_FAILED"
  | "IMPORT_FAILED"
  | "LOAD_FAILED"
  | "SETUP_FAILED"
  | "RUNTIME_MISSING"
  | "INVALID_DEFINITION"
  | "INVALID_OPTIONS"
  | "NAME_CLASH"
  | "SCHEMA_NOT_PORTABLE"
  | "NOT_FOUND"
  | "INVALID_ARGUMENTS"
  | "INVALID_RESULT"
  | "TOOL_FAILED"
  | "PERMISSION_DENIED"
  | "CANNOT_ASK_USER"
  | "TIMED_OUT"
  | "CANCELLED"
  | "PLUGIN_CRASHED"
  | "LIMIT_EXCEEDED"
  | "HOST_CLOSED"
  | "USAGE";

/** A place in the author's source. Lines and columns count from 1. */
export interface SourceLocation {
  file: string;
  line?: number;
  column?: number;
}

/** What failed and what to try, as plain data: it crosses processes, where an `Error` loses its fields. */
export interface Fault {
  code: FaultCode;
  message: string;
  hint?: string;
  location?: SourceLocation;
}

export class ToolbayError extends Error {
  override readonly name = "ToolbayError";
  readonly code: FaultCode;
  readonly fault: Fault;

  constructor(fault: Fault, options?: ErrorOptions) {
    super(fault.message, options);
    this.code = fault.code;
    this.fault = fault;
  }

  // The host and the plugin API are bundled apart, so each has its own copy of this class.
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "ToolbayError";
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** The fault that `thrown` carries, or else a new one with `code`. */
export function toFault(thrown: unknown, code: FaultCode): Fault {
  return thrown instanceof ToolbayError ? thrown.fault : { code, message: messageOf(thrown) };
}

export function lineAndColumn(text: string, offset: number): [line: number, column: number] {
  const lines = text.slice(0, offset).split("\n");
  return [lines.length, (lines.at(-1)?.length ?? 0) + 1];
}

export function formatLocation({ file, line, column }: SourceLocation): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

/** `CODE: file:line:column: message`, then the hint on a line of its own. */
export function formatFault({ code, message, hint, location }: Fault): string {
  const place = location ? `${formatLocation(location)}: ` : "";
  return `${code}: ${place}${message}${hint ? `\n${hint}` : ""}`;
}

/** Keeps a message readable when it quotes something huge. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)}… (${text.length} characters)`;
}
