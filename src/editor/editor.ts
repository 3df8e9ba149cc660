import type { ToolResult } from "../api/content.ts";
import type { LogLevel, Progress } from "../api/context.ts";
import type { EditorStatus } from "../api/editor.ts";
import type { ToolListing } from "../api/listing.ts";
import type { EditorConfig } from "../config/schema.ts";

export interface EditorCall {
  /**
   * Aborts on cancellation and at the deadline, with a `ToolbayError` (`CANCELLED` or `TIMED_OUT`) as its
   * reason. The call then settles without waiting for the editor.
   */
  signal: AbortSignal;
  /** When `signal` will abort, as `Date.now()` counts, for protocols that take a time-out. */
  deadline: number;
  onProgress?: (progress: Progress) => void;
  /** Sees the tool just before it is sent, which may be the first time that it is known. Throws to refuse it. */
  permit?: (tool: EditorTool) => void;
  /** Makes `call` hold the arguments to the tool's schema, as `callForResult` always does. */
  checksArguments?: boolean;
}

export interface EditorTool {
  /** What the editor calls it. */
  editorName: string;
  /** Its `name` fits `NAME_PATTERN`, and differs from every other tool's. */
  listing: ToolListing;
  groups: string[];
}

export interface EditorOptions {
  projectRoot: string;
  config: EditorConfig;
  /** The link that this one replaces had been refused. New settings do not lift that. */
  wasRefused?: boolean;
  /** `topic` marks a line that only repeats what `onStatus` hears. */
  log: (level: LogLevel, message: string, topic?: { type: "editor" }) => void;
  /** Hears the whole list whenever it changes. A domain reload does not empty it. */
  onTools: (tools: EditorTool[]) => void;
  onStatus: (status: EditorStatus) => void;
}

/** An editor, whichever protocol reaches it. Methods reject with a `ToolbayError`. */
export interface Editor {
  /** Runs a tool, named either way, and gives its value. */
  call(name: string, args: Record<string, unknown>, call: EditorCall): Promise<unknown>;
  /** The same for an MCP client: the arguments have to fit the schema, and images become image blocks. */
  callForResult(name: string, args: Record<string, unknown>, call: EditorCall): Promise<ToolResult>;
  evaluate(code: string, call: EditorCall): Promise<unknown>;
  /** Looks for an editor now, and resolves once its tools are known or a short wait has passed. Never rejects. */
  attach(): Promise<void>;
  status(): EditorStatus;
  close(): Promise<void>;
}
