/** What the terminal and the page are told, as plain data. The page bundles this file. */
import type { ToolResult } from "../api/content.ts";
import type { Progress, ToolsChangedEvent } from "../api/context.ts";
import type { EditorStatus } from "../api/editor.ts";
import type { SourceLocation } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import type { LogEntry, PluginStatus } from "../host/types.ts";

/** The lines around a place in the author's source. */
export interface CodeFrame extends SourceLocation {
  line: number;
  firstLine: number;
  lines: string[];
  /** The blanks that reach from the start of the line to the fault. */
  indent: string;
}

export interface Entry extends LogEntry {
  id: number;
  /** Set where this is an event, and not a line that something logged. */
  event?: ToolsChangedEvent["type"] | "Mended" | "Editor";
  durationMs?: number;
  frame?: CodeFrame;
}

export interface CallSummary {
  id: number;
  name: string;
  caller: "page" | "terminal" | "client";
  time: number;
  durationMs: number;
  isError: boolean;
  /** The start of its arguments, as JSON. */
  preview: string;
}

export interface CallDetail extends CallSummary {
  args: unknown;
  result: ToolResult;
  frame?: CodeFrame;
}

export interface Problem {
  level: "error" | "warn";
  title: string;
  text: string;
  frame?: CodeFrame;
}

export interface Overview {
  projectRoot: string;
  plugins: PluginStatus[];
  problems: Problem[];
  editor: EditorStatus;
}

/** One message of the page's event stream. The first holds everything, and later ones what is new. */
export interface Update {
  overview?: Overview;
  tools?: ToolListing[];
  entries: Entry[];
  calls: CallSummary[];
  /** How many saves have loaded so far. */
  saves: number;
}

/** One line of the answer to a call from the page. */
export type CallNews = { progress: Progress } | { log: LogEntry } | { call: CallDetail };

export const KEPT_CALLS = 200;
const KEPT_ENTRIES = 2000;
const KEPT_OF_ONE_SOURCE = 500;

/** The entries worth keeping. Each source has a share, so that a noisy one cannot push out the others. */
export function recentEntries(entries: Entry[]): Entry[] {
  const counts = new Map<string, number>();
  const isInShare = ({ event, source }: Entry): boolean => {
    const share = event ? "" : source;
    const count = (counts.get(share) ?? 0) + 1;
    counts.set(share, count);
    return count <= KEPT_OF_ONE_SOURCE;
  };
  return entries.toReversed().filter(isInShare).slice(0, KEPT_ENTRIES).reverse();
}
