import { EventEmitter } from "node:events";
import type { EditorStatus } from "../api/editor.ts";
import { expectsEditor } from "../config/expects-editor.ts";
import { readConfig } from "../config/read.ts";
import { HOST_SOURCE } from "../host/log.ts";
import type { Host, HostStatus, LogEntry } from "../host/types.ts";
import { frameOf } from "./code-frame.ts";
import { type Entry, recentEntries } from "./messages.ts";
import { overviewOf } from "./overview.ts";

const PRUNE_EVERY = 1000;
/** A larger project starts with a count, since a line for each tool would bury its errors. */
const MAX_TOOLS_NAMED_AT_START = 30;

/** Events and logs in one sequence, from the host's start. */
export class Journal extends EventEmitter<{ entry: [Entry] }> {
  readonly #host: Host;
  readonly #expectsEditor: boolean;
  #entries: Entry[] = [];
  #lastId = 0;
  #lastEditor: string | undefined;

  constructor(host: Host) {
    super();
    this.#host = host;
    const status = host.status();
    const { projectRoot, configError } = status;
    this.#expectsEditor = configError !== undefined || expectsEditor(projectRoot, readConfig(projectRoot));
    this.#catchUp(status);
    host.events
      .on("log", (entry) => this.#addLog(entry))
      .on("editor", (status) => this.#addEditor(status))
      .on("tools", (event, { owner, durationMs }) => {
        const message = event.type === "Refreshed" ? event.toolNames.join(", ") : event.toolName;
        this.add({ event: event.type, source: owner, message, durationMs });
      });
  }

  recent(): Entry[] {
    this.#entries = recentEntries(this.#entries);
    return [...this.#entries];
  }

  add(news: Partial<Entry> & Pick<Entry, "source" | "message">): void {
    const entry: Entry = { id: ++this.#lastId, time: Date.now(), level: "info", ...news };
    this.#entries.push(entry);
    if (entry.id % PRUNE_EVERY === 0) this.recent();
    this.emit("entry", entry);
  }

  #catchUp(status: HostStatus): void {
    const host = this.#host;
    const added = status.plugins.flatMap(({ id, tools }) =>
      tools.map((name) => ({ source: id, message: name })),
    );
    if (added.length <= MAX_TOOLS_NAMED_AT_START)
      for (const one of added) this.add({ event: "Added", ...one });
    const logs = host.recentLog();
    for (const entry of logs) this.#addLog(entry);
    // A busy start overflows the host's log.
    for (const { level, title, text } of overviewOf(status).problems) {
      if (logs.some(({ message }) => message.includes(text))) continue;
      this.#addLog({ time: Date.now(), level, source: HOST_SOURCE, message: `${title}\n${text}` });
    }
    // Until it has been looked for, any editor is offline.
    void host.settle().then(
      () => this.#addEditor(host.status().editor),
      () => {},
    );
  }

  #addLog({ topic, ...entry }: LogEntry): void {
    // These come as events too, which say more.
    if (topic?.type === "tools" || topic?.type === "editor") return;
    const { level, message } = entry;
    this.add({ ...entry, frame: level === "error" ? frameOf(this.#host.projectRoot, message) : undefined });
  }

  #addEditor({ state, kind, detail }: EditorStatus): void {
    const isRoutine = state === "connecting" || (state === "offline" && !this.#expectsEditor);
    const message = `${state}${kind ? ` (${kind})` : ""}${detail && !isRoutine ? `: ${detail}` : ""}`;
    if (message !== this.#lastEditor) this.add({ event: "Editor", source: "editor", message });
    this.#lastEditor = message;
  }
}
