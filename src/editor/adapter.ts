/** What an adapter provides. Waiting, deadlines and the at-most-once rule are not its concern. */
import type { ToolResult } from "../api/content.ts";
import type { EditorStatus } from "../api/editor.ts";
import type { Fault } from "../api/fault.ts";
import type { EditorCall } from "./editor.ts";

export interface Adapter {
  kind: NonNullable<EditorStatus["kind"]>;
  /** Lists the places where this project's editor may be, best first. It is polled, so it must be cheap. */
  find(): Endpoint[];
}

export interface Endpoint {
  kind: Adapter["kind"];
  /** Changes whenever another attempt might fare better than the last. */
  key: string;
  /** The editor's process, which tells a reload from an exit. */
  pid?: number;
  /** If an attempt is costly: how far apart failing ones may grow while no call waits. */
  idlePauseMs?: number;
  /** Rejects with `Unavailable` if it can say what is in the way. Any other error means nobody is there. */
  connect(events: LinkEvents): Promise<Link>;
}

export interface LinkEvents {
  /** Aborts when the link is no longer wanted, perhaps before `connect` has finished. */
  signal: AbortSignal;
  /** Something is in the way, or no longer is. A refusal ends the link. */
  onObstacle(obstacle: Obstacle | undefined): void;
  onToolsChanged(): void;
  onLost(): void;
}

export interface Link {
  /** It is polled: give the same array again if nothing has changed. */
  listTools(): Promise<RemoteTool[]>;
  /**
   * Sends one command, unless the signal has aborted. Rejects with `Unavailable` only if the command
   * certainly did not run, and with a `ToolbayError` if the outcome is known. Any other error is a lost reply.
   */
  send(tool: RemoteTool, args: Record<string, unknown>, sending: Sending): Promise<Reply>;
  /** Removes the link's secrets from text that reached us encoded. */
  conceal?(text: string): string;
  /** Waits for what aborting `LinkEvents.signal` began. */
  closed?: Promise<void>;
}

export interface Sending extends EditorCall {
  /** Must be called just before the first byte leaves. */
  onSent(): void;
}

/** A tool as the editor describes it. Members that are null or malformed are dropped later. */
export interface RemoteTool {
  name: string;
  title?: unknown;
  description?: unknown;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: unknown;
  groups?: string[];
  /** It need not wait for the calls before it. */
  isConcurrent?: boolean;
  /** The editor runs it with any arguments at all, and takes defaults for those that are missing. */
  isUnchecked?: boolean;
}

export interface Reply {
  value: unknown;
  /** Set if the tool failed. `value` then holds whatever else it gave. */
  error?: string;
  /** The answer as it came, if the editor speaks MCP itself. */
  result?: ToolResult;
}

/** Why calls cannot go out: the state to show, and the fault of a call that gives up. */
export interface Obstacle {
  state: Exclude<EditorStatus["state"], "ready">;
  fault: Fault;
}

/** Nothing ran, so trying again is safe. */
export class Unavailable extends Error {
  readonly obstacle: Obstacle;

  constructor(obstacle: Obstacle) {
    super(obstacle.fault.message);
    this.obstacle = obstacle;
  }
}

/** Ends the link over a refusal, and fails the request that met it. */
export function endRefused(events: LinkEvents, refusal: Obstacle): never {
  events.onObstacle(refusal);
  throw new Unavailable(refusal);
}
