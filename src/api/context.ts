import type { ToolResult } from "./content.ts";
import type { Definition, ToolClass, ToolDefinition } from "./define.ts";
import type { EditorApi } from "./editor.ts";
import type { JsonSchema, StandardSchema, ToolArgs } from "./schema.ts";

export type ToolsChangedEvent =
  { type: "Added" | "Removed"; toolName: string } | { type: "Refreshed"; toolNames: string[] };

export interface ToolRegistry {
  /** Adds a tool, or replaces one of the same name that this plugin registered. */
  registerTool(tool: ToolDefinition | ToolClass): void;
  /** Removes one of this plugin's own tools. False if it has none of that name. */
  unregisterTool(name: string): boolean;
  /** Adds a tool, resource or prompt. Returns a function that removes it. */
  register(definition: Definition | ToolClass): () => void;
  /** Announces a Refreshed event for this plugin's tools. */
  refresh(): void;
  /** Hears of changes to every plugin's tools. Returns a function that stops listening. */
  onToolsChanged(listener: (event: ToolsChangedEvent) => void): () => void;
}

export type LogLevel = "debug" | "info" | "warn" | "error";

/** Each method formats its arguments as `console.log` does. */
export type Logger = Record<LogLevel, (...parts: unknown[]) => void>;

/** JSON values that the host holds for one plugin. They outlive reloads and crashes, but not the host. */
export interface PluginState {
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
}

export type Progress = { progress: number; total?: number; message?: string };

export type Elicited<Answer = Record<string, unknown>> =
  { action: "accept"; content: Answer } | { action: "decline" | "cancel"; content?: undefined };

interface Context<Options> {
  /** In a call, aborts on cancellation and at the deadline. In `setup`, aborts when the plugin unloads. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** This plugin's `options` from the config, checked against the schema given to `definePlugin`. */
  readonly options: Options;
  /** Also the working directory. */
  readonly projectRoot: string;
  readonly state: PluginState;
  readonly editor: EditorApi;
  /** Calls any enabled tool, within this call's deadline. A failure is a result with `isError`. */
  callTool(name: string, args?: Record<string, unknown>): Promise<ToolResult>;
  /** Tells subscribed clients that a resource has new contents. */
  resourceChanged(uri: string): void;
}

export interface ToolContext<Options = Record<string, unknown>> extends Context<Options> {
  progress(progress: number, total?: number, message?: string): void;
  /** Asks the user to fill in a flat form. Throws `CANNOT_ASK_USER` where the client cannot show one. */
  elicit<const Schema extends StandardSchema | JsonSchema>(
    message: string,
    schema: Schema,
  ): Promise<Elicited<ToolArgs<Schema>>>;
}

export interface SetupContext<Options = Record<string, unknown>> extends Context<Options> {
  readonly registry: ToolRegistry;
}
