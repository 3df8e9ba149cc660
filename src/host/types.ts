import type { EventEmitter } from "node:events";
import type { ResourceContents, ToolResult } from "../api/content.ts";
import type { Elicited, LogLevel, Progress, ToolRegistry, ToolsChangedEvent } from "../api/context.ts";
import type { EditorStatus } from "../api/editor.ts";
import type { Fault } from "../api/fault.ts";
import type {
  Kind,
  PromptListing,
  PromptMessage,
  ResourceListing,
  TemplateListing,
  ToolListing,
} from "../api/listing.ts";
import type { JsonSchema } from "../api/schema.ts";
import type { Editor, EditorOptions, EditorTool } from "../editor/editor.ts";

export interface HostOptions {
  /** Without it: the nearest folder upward that has a config, else the working directory. */
  projectRoot?: string;
  /** False for a short-lived host: no watcher and no spare process. Calls and lists are fresh either way. */
  watch?: boolean;
  /** Keys that overlay the project's config files, as the local file overlays the shared one. */
  config?: Record<string, unknown>;
  /** Loads these plugin files, with ids from their names, in place of those in the plugin folders. */
  pluginFiles?: string[];
  /** Stands in for the built-in editor bridge, or wraps it. */
  createEditor?: (options: EditorOptions) => Editor | Promise<Editor>;
  /** Opens this plugin's process to a debugger on a loopback port, and lifts its deadlines. */
  inspect?: { plugin: string; port: number };
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Hears what the plugin logs through this call's `ctx.log`. */
  onLog?: (entry: LogEntry) => void;
  /** Asks the user. Leave it out where they cannot be asked. */
  elicit?: (question: { message: string; schema: JsonSchema }, signal: AbortSignal) => Promise<Elicited>;
}

export interface CompletionRequest {
  ref: { type: "ref/prompt"; name: string } | { type: "ref/resource"; uri: string };
  argument: { name: string; value: string };
  context?: { arguments?: Record<string, string> };
}

export interface LogEntry {
  /** As `Date.now()` counts. */
  time: number;
  level: LogLevel;
  /** A plugin's id, "toolbay" or "editor". */
  source: string;
  message: string;
  /** What the line reports, for readers that act on it. "tools" and "editor" also come as those events. */
  topic?: { type: "tools" | "editor" } | { type: "loadFailed"; plugin: string };
}

export interface PluginStatus {
  id: string;
  /** The entry file. Paths in the project are relative to it, here and in faults. */
  file: string;
  /** "idle" has tools but no process yet; "stale" failed to load, and its last good version serves. */
  state: "disabled" | "loading" | "idle" | "running" | "stale" | "failed";
  /** A short hash of the version that serves. */
  version?: string;
  runtime?: "node" | "deno";
  pid?: number;
  tools: string[];
  error?: Fault;
  warnings: string[];
}

export interface HostStatus {
  projectRoot: string;
  configError?: Fault;
  plugins: PluginStatus[];
  /** Name clashes, and tools withheld for their schemas. */
  problems: Fault[];
  /** Missing plugin folders and the like. */
  warnings: string[];
  editor: EditorStatus;
}

export interface CallRecord {
  name: string;
  args: unknown;
  result: ToolResult;
  /** When it began, as `Date.now()` counts. */
  time: number;
  durationMs: number;
}

export interface HostEvents {
  /** `durationMs` is how long the reload that caused it took. Also in the log, with the source "toolbay". */
  tools: [event: ToolsChangedEvent, cause: { owner: string; durationMs?: number }];
  /** What clients can see of this kind has changed. A burst of swaps is announced together. */
  listChanged: [kind: Kind];
  resourceChanged: [uri: string];
  /** A plugin loaded, failed, started, stopped or went away, or the config changed. */
  statusChanged: [];
  editor: [status: EditorStatus];
  log: [entry: LogEntry];
  /** A tool call ended, whichever front end made it. */
  call: [record: CallRecord];
}

export interface Host {
  readonly projectRoot: string;
  /** As in `setup`. Tools registered here run in the embedder's own process. */
  readonly registry: ToolRegistry;
  readonly events: EventEmitter<HostEvents>;

  /** In name order, with portable schemas. Waits for saves that are loading, but not long for a slow one. */
  listTools(): Promise<ToolListing[]>;
  /** Never rejects: every failure is a result with `isError`. */
  callTool(name: string, args?: unknown, options?: CallOptions): Promise<ToolResult>;

  listResources(): Promise<ResourceListing[]>;
  listResourceTemplates(): Promise<TemplateListing[]>;
  listPrompts(): Promise<PromptListing[]>;
  /** This and the next two reject with a `ToolbayError`, such as `NOT_FOUND` or `INVALID_ARGUMENTS`. */
  readResource(uri: string, options?: CallOptions): Promise<{ contents: ResourceContents[] }>;
  getPrompt(
    name: string,
    args?: Record<string, string>,
    options?: CallOptions,
  ): Promise<{ description?: string; messages: PromptMessage[] }>;
  complete(request: CompletionRequest, options?: CallOptions): Promise<string[]>;

  /** Rescans, and resolves once every plugin has loaded or failed and an editor has been looked for. */
  settle(): Promise<void>;
  /** The state as it stands. Await `settle` first to have it take in the latest saves. */
  status(): HostStatus;
  /** The latest entries of the log, oldest first. */
  recentLog(): LogEntry[];
  /** All of the editor's enabled tools, listed or not, with their own schemas. */
  editorTools(): EditorTool[];
  /** Ends running calls, runs cleanups and ends every process, within 2 s. */
  close(): Promise<void>;
}
