import { format } from "node:util";
import { type Cleanup, DEFINITION, definitionOf, type PluginSpec } from "../api/define.ts";
import { type FaultCode, ToolbayError } from "../api/fault.ts";
import { keyOf } from "../api/listing.ts";
import type { Handlers } from "./channel.ts";
import { createContext, createToolContext, type HostLink, type Surroundings } from "./context.ts";
import { evaluate } from "./evaluate.ts";
import { invalidDefinition } from "./handler.ts";
import { LocalRegistry } from "./local-registry.ts";
import type { Definitions, Load, ProcessMethods, PublishedOffer } from "./messages.ts";
import { conform, isStandardSchema, shapeOf, standardChecker } from "./shape.ts";
import { describeThrown } from "./thrown.ts";

/** One plugin, from its import to its cleanup. */
export class PluginRuntime {
  readonly registry: LocalRegistry;

  readonly #around: Surroundings;
  readonly #aborts = new Map<number, (reason: Error) => void>();
  readonly #lifetime = new AbortController();
  #plugin: PluginSpec | undefined;
  #cleanup: Cleanup | undefined;

  constructor(host: HostLink, projectRoot: string) {
    this.#around = { host, publish: () => this.registry.publish(), projectRoot, options: {} };
    this.registry = new LocalRegistry(host);
  }

  readonly handlers: Omit<Handlers<ProcessMethods>, "ping" | "rouse" | "load"> = {
    setup: () => failingAs("SETUP_FAILED", () => this.#setup()),
    cleanup: async () => {
      this.#lifetime.abort();
      await this.#cleanup?.();
    },
    invoke: ({ callId, key, invocation }) =>
      new Promise((resolve, reject) => {
        const handler = this.registry.handlers.get(key);
        if (!handler) throw new ToolbayError({ code: "NOT_FOUND", message: `The ${key} was unregistered` });
        const controller = new AbortController();
        // The reply to an aborted call does not wait for the tool. It tells the host that we are not stuck.
        this.#aborts.set(callId, (reason) => {
          controller.abort(reason);
          reject(reason);
        });
        handler.invoke(invocation, createToolContext(this.#around, controller, callId)).then(resolve, reject);
      }).finally(() => {
        this.#aborts.delete(callId);
        // Ahead of the reply, so that the caller finds what the call registered.
        this.registry.publish();
      }),
    abort: ({ callId, fault }) => this.#aborts.get(callId)?.(new ToolbayError(fault)),
    toolsChanged: (event) =>
      this.registry.announce(event, (error) => {
        this.#around.host.notify("log", { level: "error", message: format("onToolsChanged threw:", error) });
      }),
  };

  load({ code, options }: Load): Promise<Definitions> {
    return failingAs("LOAD_FAILED", async () => {
      this.#register(await evaluate(code));
      this.#around.options = await this.#checkOptions(options);
      return { offers: this.registry.offers(), hasSetup: this.#plugin?.setup !== undefined };
    });
  }

  #register(exports: object): void {
    const taken = new Set<string>();
    // A set, because one definition may be exported by name and again in a default array.
    for (const definition of new Set(Object.values(exports).flat().map(definitionOf))) {
      if (definition === undefined) continue;
      if (definition[DEFINITION] === "plugin") {
        if (this.#plugin) throw new TypeError("A plugin may export only one definePlugin");
        this.#plugin = definition.spec;
        continue;
      }
      const name = keyOf(this.registry.add(definition).offer);
      if (taken.has(name)) throw invalidDefinition(definition, `This plugin defines the ${name} twice`);
      taken.add(name);
    }
  }

  async #checkOptions(options: Record<string, unknown>): Promise<Record<string, unknown>> {
    const schema = this.#plugin?.options;
    if (schema === undefined) return options;
    const check = isStandardSchema(schema)
      ? standardChecker(schema)
      : shapeOf("input", undefined, schema).check;
    const checked = await conform(check, options, () => ({
      code: "INVALID_OPTIONS",
      message: "Its options do not fit its schema",
      hint: 'Mend "options" under this plugin\'s id in config/toolbay.json.',
    }));
    return checked as Record<string, unknown>;
  }

  async #setup(): Promise<PublishedOffer[]> {
    const ctx = createContext(this.#around, this.#lifetime, undefined, { registry: this.registry.api });
    const cleanup = await this.#plugin?.setup?.(ctx);
    if (typeof cleanup === "function") this.#cleanup = cleanup;
    // Each list waits until the host has taken in the one before, so that a flood of changes shares a few.
    let heard = Promise.resolve();
    this.registry.schedule = (publish) => {
      void heard.then(publish);
      heard = heard.then(() => this.#around.host.request("ping", null));
    };
    return this.registry.offers();
  }
}

async function failingAs<Value>(code: FaultCode, step: () => Promise<Value>): Promise<Value> {
  try {
    return await step();
  } catch (error) {
    throw new ToolbayError(describeThrown(error, code));
  }
}
