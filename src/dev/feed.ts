import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { clip } from "../api/fault.ts";
import type { ToolListing } from "../api/listing.ts";
import { coalesce } from "../config/coalesce.ts";
import type { Host } from "../host/types.ts";
import { sendEvent } from "../mcp/http/responses.ts";
import type { Calls } from "./calls.ts";
import type { Journal } from "./journal.ts";
import type { Update } from "./messages.ts";
import { overviewOf } from "./overview.ts";
import type { Saves } from "./saves.ts";

/** However noisy the project is, a page hears no more often than this. */
const PAUSE_MS = 80;
const MAX_MESSAGE_LENGTH = 4000;

/** What `dev` knows. */
export interface Workbench {
  host: Host;
  journal: Journal;
  calls: Calls;
  saves: Saves;
}

/** Keeps one page up to date, until it leaves. */
export function feedPage({ host, journal, calls, saves }: Workbench, response: ServerResponse): void {
  const due = { overview: true, tools: true };
  const sent = { entry: 0, call: 0, overview: "", tools: "" };
  const ifChanged = <Value>(part: keyof typeof due, value: Value): Value | undefined => {
    const before = sent[part];
    sent[part] = JSON.stringify(value);
    return sent[part] === before ? undefined : value;
  };

  const send = coalesce(async () => {
    if (response.destroyed) return;
    const { overview, tools } = due;
    due.overview = due.tools = false;
    const update: Update = {
      // Counted before the list is made, so that a page never runs a save with the form from before it.
      saves: saves.count,
      tools: tools ? ifChanged("tools", await allTools(host)) : undefined,
      overview: overview ? ifChanged("overview", overviewOf(host.status())) : undefined,
      entries: journal
        .recent()
        .filter(({ id }) => id > sent.entry)
        .map((entry) => ({ ...entry, message: clip(entry.message, MAX_MESSAGE_LENGTH) })),
      calls: calls.since(sent.call),
    };
    sent.entry = update.entries.at(-1)?.id ?? sent.entry;
    sent.call = update.calls.at(-1)?.id ?? sent.call;
    sendEvent(response, update);
    await delay(PAUSE_MS);
  });
  const onNews = (): void => void send().catch(() => response.destroy());
  const onStatus = (): void => {
    due.overview = true;
    onNews();
  };
  // Not at every change of status: a list tries broken plugins again, which is one.
  const onTools = (): void => {
    due.tools = true;
    onStatus();
  };

  host.events.on("statusChanged", onStatus).on("editor", onStatus).on("tools", onTools);
  journal.on("entry", onNews);
  calls.on("call", onNews);
  saves.on("save", onTools);
  response.on("close", () => {
    host.events.off("statusChanged", onStatus).off("editor", onStatus).off("tools", onTools);
    journal.off("entry", onNews);
    calls.off("call", onNews);
    saves.off("save", onTools);
  });
  onNews();
}

/** With the editor's unlisted tools, which a page has room for. */
async function allTools(host: Host): Promise<ToolListing[]> {
  const listed = await host.listTools();
  const names = new Set(listed.map(({ name }) => name));
  return [
    ...listed,
    ...host.editorTools().flatMap(({ listing }) => (names.has(listing.name) ? [] : [listing])),
  ];
}
