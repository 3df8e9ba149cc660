/** What the host and a plugin's process ask of each other. Everything here is JSON. */
import type { ToolResult } from "../api/content.ts";
import type { Elicited, LogLevel, Progress, ToolsChangedEvent } from "../api/context.ts";
import type { EditorStatus } from "../api/editor.ts";
import type { Fault } from "../api/fault.ts";
import type { Offer, ToolListing } from "../api/listing.ts";
import type { JsonSchema } from "../api/schema.ts";

/** A place in the plugin's bundle, which only the host can map back to the author's file. */
export type BundlePosition = [line: number, column: number];

export type ProcessFault = Fault & { position?: BundlePosition };

export type PublishedOffer = Offer & {
  /** Rises when the plugin registers this name again. */
  revision: number;
  timeoutMs?: number;
  position?: BundlePosition;
};

export interface Definitions {
  offers: PublishedOffer[];
  hasSetup: boolean;
}

export type Invocation =
  | { action: "call" | "render"; args: unknown }
  | { action: "read"; uri: string; variables: Record<string, string> }
  | { action: "complete"; argument: string; typed: string; others: Record<string, string> };

export interface Load {
  code: string;
  options: Record<string, unknown>;
  projectRoot: string;
}

export interface ProcessMethods {
  ping(params: null): void;
  /** A load is on its way. */
  rouse(params: null): void;
  load(params: Load): Definitions;
  setup(params: null): PublishedOffer[];
  cleanup(params: null): void;
  invoke(params: { callId: number; key: string; invocation: Invocation }): unknown;
  abort(params: { callId: number; fault: Fault }): void;
  toolsChanged(params: ToolsChangedEvent): void;
}

/** `callId` is absent when the request comes from `setup`'s context. */
type Within<Params> = Params & { callId?: number };

export interface HostMethods {
  ping(params: null): void;
  publish(params: PublishedOffer[]): void;
  refresh(params: null): void;
  listenToTools(params: null): void;
  resourceChanged(params: { uri: string }): void;
  log(params: Within<{ level: LogLevel; message: string }>): void;
  progress(params: Within<Progress>): void;
  getState(params: { key: string }): string | undefined;
  /** Without `json`, deletes the key. */
  setState(params: { key: string; json?: string }): void;
  callTool(params: Within<{ name: string; args: unknown }>): ToolResult;
  elicit(params: Within<{ message: string; schema: JsonSchema }>): Elicited;
  editorCall(params: Within<{ name: string; args: Record<string, unknown> }>): unknown;
  editorEvaluate(params: Within<{ code: string }>): unknown;
  editorTools(params: null): ToolListing[];
  editorStatus(params: null): EditorStatus;
  /** The process's last words, after an uncaught exception. */
  crashed(params: ProcessFault): void;
}

/** What stack traces call the bundle: Node honours its `sourceURL`, and Deno shows the blob's URL. */
export const BUNDLE_NAME = "toolbay:bundle";
export const BUNDLE_FRAME = /(?:toolbay:bundle|blob:null\/[\w-]+):(\d+):(\d+)/g;

export const MAX_LOG_LENGTH = 16_384;

/** The URLs of the modules that resolve in any project, by specifier. They are built beside the program. */
export function providedBeside(programUrl: string): { toolbay: string; valibot: string } {
  return {
    toolbay: new URL("api.mjs", programUrl).href,
    valibot: new URL("valibot.mjs", programUrl).href,
  };
}
