import { isDeepStrictEqual } from "node:util";
import type { Endpoint, Link, Obstacle, RemoteTool } from "./adapter.ts";
import { type CatalogueEntry, toCatalogue } from "./catalogue.ts";
import { NOT_RESPONDING } from "./obstacles.ts";

/** Unity never announces a change to its tools. */
const POLL_MS = 2000;

interface AttachmentEvents {
  onChange(attachment: Attachment): void;
  /** The editor went away, or refused us. */
  onEnd(attachment: Attachment): void;
}

/** One connection to an editor, from the first attempt to its end, with the tools that it lists. */
export class Attachment {
  readonly endpoint: Endpoint;
  catalogue: CatalogueEntry[] = [];
  obstacle?: Obstacle;
  /** How many calls are using the link. */
  calls = 0;

  readonly #events: AttachmentEvents;
  readonly #lifetime = new AbortController();
  #link?: Promise<Link>;
  #listed?: RemoteTool[];
  #poll?: NodeJS.Timeout;

  constructor(endpoint: Endpoint, events: AttachmentEvents) {
    this.endpoint = endpoint;
    this.#events = events;
  }

  get isOpen(): boolean {
    return !this.#lifetime.signal.aborted;
  }

  link(): Promise<Link> {
    this.#link ??= this.endpoint.connect({
      signal: this.#lifetime.signal,
      onObstacle: (obstacle) => this.#setObstacle(obstacle),
      onToolsChanged: () => void this.refresh().catch(() => {}),
      onLost: () => this.#end(),
    });
    return this.#link;
  }

  /** Connects if need be, and brings the catalogue up to date. */
  async refresh(): Promise<void> {
    const link = await this.link();
    clearTimeout(this.#poll);
    const slow = setTimeout(() => this.#setObstacle(this.obstacle ?? NOT_RESPONDING), POLL_MS).unref();
    try {
      const listed = await link.listTools();
      if (this.obstacle === NOT_RESPONDING) this.#setObstacle(undefined);
      if (isDeepStrictEqual(listed, this.#listed)) return;
      this.#listed = listed;
      this.catalogue = toCatalogue(listed);
      this.#events.onChange(this);
    } finally {
      clearTimeout(slow);
      clearTimeout(this.#poll);
      // A poll that fails changes nothing: a link that is gone says so itself.
      if (this.isOpen) this.#poll = setTimeout(() => this.refresh().catch(() => {}), POLL_MS).unref();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#poll);
    this.#lifetime.abort();
    await this.#link?.then((link) => link.closed).catch(() => {});
  }

  #setObstacle(obstacle: Obstacle | undefined): void {
    if (!this.isOpen) return;
    this.obstacle = obstacle;
    if (obstacle?.state === "refused") this.#end();
    else this.#events.onChange(this);
  }

  #end(): void {
    if (!this.isOpen) return;
    void this.close();
    this.#events.onEnd(this);
  }
}
