import type { ToolListing } from "./listing.ts";

export type EditorFaultCode =
  | "EDITOR_OFFLINE"
  | "EDITOR_RELOADING"
  | "EDITOR_BLOCKED"
  | "EDITOR_NOT_RESPONDING"
  | "EDITOR_REFUSED"
  | "EDITOR_UNSUPPORTED"
  | "EDITOR_CALL_FAILED"
  | "COMPILATION_FAILED"
  | "OUTCOME_UNKNOWN";

export interface EditorStatus {
  state: "offline" | "connecting" | "ready" | "reloading" | "busy" | "blocked" | "refused" | "unsupported";
  /** The adapter in use, once an editor has been found. */
  kind?: "unity-socket" | "unity-pipeline" | "mcp";
  /** The Unity project's folder. */
  projectPath: string;
  /** Why the state is not "ready", and what to do. */
  detail?: string;
}

/** The editor's tools by name, each with its arguments. `toolbay types` fills this in. */
// biome-ignore lint/suspicious/noEmptyInterface: declaration merging needs an interface
export interface EditorTools {}

type KnownTools = keyof EditorTools extends never ? Record<string, Record<string, unknown>> : EditorTools;

type CallArguments<Args> = Record<never, never> extends Args ? [args?: Args] : [args: Args];

/** A C# method body, made by the `csharp` tag. */
export interface CSharp {
  readonly code: string;
}

/** What the `csharp` tag can write as a literal. */
export type CSharpValue = string | number | bigint | boolean | null | readonly CSharpValue[];

export interface EditorApi {
  /**
   * Runs one of the editor's tools, at most once. Throws a `ToolbayError` if it fails.
   * An integer too large for a `number`, such as a 64-bit id, is a string of digits in both directions.
   */
  call<Name extends keyof KnownTools & string>(
    name: Name,
    ...args: CallArguments<KnownTools[Name]>
  ): Promise<unknown>;
  /** Runs a C# method body, which may start with `using` lines, and gives its value as JSON. */
  evaluate<Value = unknown>(body: CSharp | string): Promise<Value>;
  listTools(): Promise<ToolListing[]>;
  status(): Promise<EditorStatus>;
}
