import type { ToolRegistry, ToolsChangedEvent } from "../api/context.ts";
import { DEFINITION, type Definition, definitionOf } from "../api/define.ts";
import { ToolbayError } from "../api/fault.ts";
import { key, keyOf } from "../api/listing.ts";
import type { HostLink } from "./context.ts";
import { type Handler, toHandler } from "./handler.ts";
import type { PublishedOffer } from "./messages.ts";

const MAX_OFFERS = 10_000;

/** What one plugin offers. The host's registry learns of it whole, so that its changes land together. */
export class LocalRegistry {
  readonly handlers = new Map<string, Handler>();
  /** Set once the host has the first list: says when later changes go out. */
  schedule: ((publish: () => void) => void) | undefined;

  readonly #host: HostLink;
  readonly #listeners = new Set<(event: ToolsChangedEvent) => void>();
  #revision = 0;
  #isDirty = false;
  #isRefreshDue = false;

  constructor(host: HostLink) {
    this.#host = host;
  }

  /** Detached methods work too, as in `const { registerTool } = ctx.registry`. */
  readonly api: ToolRegistry = {
    registerTool: (tool) => void this.api.register(tool),
    unregisterTool: (name) => this.#remove(key("tool", name)),
    register: (value) => {
      const definition = definitionOf(value);
      if (!definition || definition[DEFINITION] === "plugin") {
        throw new TypeError(
          "Expected what defineTool, defineResource or definePrompt made, or an @mcpTool class",
        );
      }
      const handler = this.add(definition);
      const name = keyOf(handler.offer);
      return () => void (this.handlers.get(name) === handler && this.#remove(name));
    },
    refresh: () => {
      this.#isRefreshDue = this.schedule !== undefined;
      this.#changed();
    },
    onToolsChanged: (listener) => {
      this.#listeners.add(listener);
      this.#host.notify("listenToTools", null);
      return () => void this.#listeners.delete(listener);
    },
  };

  add(definition: Definition): Handler {
    const handler = toHandler(definition, ++this.#revision);
    const name = keyOf(handler.offer);
    if (this.handlers.size >= MAX_OFFERS && !this.handlers.has(name)) {
      throw new ToolbayError({
        code: "LIMIT_EXCEEDED",
        message: `A plugin may offer at most ${MAX_OFFERS} tools, resources and prompts`,
        hint: "Let one tool take an argument, or use a resource template.",
      });
    }
    this.handlers.set(name, handler);
    this.#changed();
    return handler;
  }

  offers(): PublishedOffer[] {
    return Array.from(this.handlers.values(), (handler) => handler.offer);
  }

  publish(): void {
    if (!this.#isDirty) return;
    const isRefreshDue = this.#isRefreshDue;
    this.#isDirty = this.#isRefreshDue = false;
    this.#host.notify("publish", this.offers());
    if (isRefreshDue) this.#host.notify("refresh", null);
  }

  async announce(event: ToolsChangedEvent, onError: (error: unknown) => void): Promise<void> {
    await Promise.all(
      Array.from(this.#listeners, (listener) => (async () => listener(event))().catch(onError)),
    );
  }

  #remove(name: string): boolean {
    const removed = this.handlers.delete(name);
    if (removed) this.#changed();
    return removed;
  }

  #changed(): void {
    if (!this.schedule || this.#isDirty) return;
    this.#isDirty = true;
    this.schedule(() => this.publish());
  }
}
