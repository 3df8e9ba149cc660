import { formatFault } from "../api/fault.ts";
import type { Kind } from "../api/listing.ts";
import type { Change } from "../registry/registry.ts";
import { HOST_SOURCE } from "./log.ts";
import type { Owner, Services } from "./services.ts";

/** Changes this close together are one burst, such as a branch switch. */
const QUIET_MS = 100;
const MAX_HOLD_MS = 2000;

/** Tells listeners of each change at once, and clients once for each swap or burst of swaps. */
export class Announcer {
  readonly #services: Pick<Services, "events" | "log" | "registry">;
  readonly #loadsInProgress: () => number;
  readonly #lists = new Set<Kind>();
  #reported = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #heldSince = 0;
  #changedAt = 0;
  #isClosed = false;

  constructor(services: Pick<Services, "events" | "log" | "registry">, loadsInProgress: () => number) {
    this.#services = services;
    this.#loadsInProgress = loadsInProgress;
  }

  announce(change: Change, owner: Owner | undefined): void {
    if (this.#isClosed) return;
    const { events, log } = this.#services;
    const cause = { owner: owner?.id ?? "config", durationMs: owner?.loadMs };
    for (const event of change.events) {
      const names = event.type === "Refreshed" ? event.toolNames.join(", ") : event.toolName;
      log.write(HOST_SOURCE, "info", `${event.type} ${names} (${cause.owner})`, { type: "tools" });
      events.emit("tools", event, cause);
    }
    for (const uri of change.resources) events.emit("resourceChanged", uri);
    for (const kind of change.lists) this.#lists.add(kind);
    this.#changedAt = Date.now();
    if (this.#timer) return;
    this.#heldSince = this.#changedAt;
    if (this.#loadsInProgress() <= 1) this.#flush();
    this.#timer = setInterval(() => this.#flushWhenQuiet(), QUIET_MS).unref();
  }

  #flush(): void {
    const { events, log, registry } = this.#services;
    const kinds = [...this.#lists];
    this.#lists.clear();
    for (const kind of kinds) events.emit("listChanged", kind);
    // Only now, since a clash in the middle of a rename is none.
    const problems = new Set(registry.problems().map(formatFault));
    for (const problem of problems)
      if (!this.#reported.has(problem)) log.write(HOST_SOURCE, "error", problem);
    this.#reported = problems;
  }

  /** Sends what is held, and ends the burst. */
  settle(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#flush();
  }

  /** Tools that go because the host does are no news. */
  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
  }

  #flushWhenQuiet(): void {
    const now = Date.now();
    const isQuiet = this.#loadsInProgress() === 0 && now - this.#changedAt >= QUIET_MS / 2;
    if (isQuiet || now - this.#heldSince >= MAX_HOLD_MS) this.settle();
  }
}
