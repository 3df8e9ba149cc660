/** How the parts of the host see each other. */
import type { EventEmitter } from "node:events";
import type { ToolResult } from "../api/content.ts";
import type { Fault } from "../api/fault.ts";
import type { LiveConfig } from "../config/live-config.ts";
import type { Invocation } from "../plugin-process/messages.ts";
import type { Claim, Claimant, Registry } from "../registry/registry.ts";
import type { Call } from "./call.ts";
import type { EditorLink } from "./editor-link.ts";
import type { Log } from "./log.ts";
import type { StateStore } from "./state-store.ts";
import type { HostEvents } from "./types.ts";

/** Of two owners that claim one name, the earlier here wins. */
export const RANK = { toolbay: 0, embedder: 1, plugin: 2, editor: 3 } as const;

export interface Owner extends Claimant {
  /** Takes in the latest saves and gets ready for a call. That may change what it claims. */
  prepare?(call: Call): Promise<void>;
  /** What to tell the caller while an old version serves. */
  readonly staleNotice?: string | undefined;
  /** How long its latest change took to load. */
  readonly loadMs?: number | undefined;
}

export interface Entry extends Claim {
  readonly owner: Owner;
  invoke(invocation: Invocation, call: Call): Promise<unknown>;
}

export interface Services {
  readonly projectRoot: string;
  readonly config: LiveConfig;
  readonly events: EventEmitter<HostEvents>;
  readonly log: Log;
  readonly registry: Registry<Entry>;
  readonly state: StateStore;
  readonly editor: EditorLink;
  callTool(name: string, args: unknown, call: Call): Promise<ToolResult>;
}

export function disabledFault(subject: string): Fault {
  const hint = 'See "disabledTools" and "disabledGroups" in config/toolbay.json.';
  return { code: "NOT_FOUND", message: `${subject} is disabled`, hint };
}

export const HOST_CLOSED: Fault = { code: "HOST_CLOSED", message: "The host has closed" };
