import { faultResult, type ToolResult, textBlock, textOf } from "../api/content.ts";
import { clip, type Fault, formatFault, ToolbayError, toFault } from "../api/fault.ts";
import { key } from "../api/listing.ts";
import { allows, denial } from "../config/grants.ts";
import { didYouMean } from "../config/suggest.ts";
import type { Invocation } from "../plugin-process/messages.ts";
import { forgiveArguments } from "../registry/forgiving-arguments.ts";
import { Admission } from "./admission.ts";
import type { Call } from "./call.ts";
import type { PluginSet } from "./plugin-set.ts";
import { disabledFault, type Entry, HOST_CLOSED, type Services } from "./services.ts";
import type { Spares } from "./spares.ts";
import { isOversized, spill } from "./spill.ts";

const MAX_FAILURES_NAMED = 3;

/** What a call is after. */
interface Target {
  kind: "tool" | "prompt" | "resource";
  name: string;
  args?: unknown;
  find(): Entry | undefined;
  invocation(entry: Entry): Invocation;
}

/** The one call path. Every front end, and every plugin, reaches tools, prompts and resources through it. */
export class Router {
  readonly #services: Services;
  readonly #plugins: PluginSet;
  readonly #spares: Spares;
  readonly #open = new Set<Call>();
  /** For clients' calls. Each plugin's session counts its own. */
  readonly #admission = new Admission();
  #isClosed = false;

  constructor(services: Services, plugins: PluginSet, spares: Spares) {
    this.#services = services;
    this.#plugins = plugins;
    this.#spares = spares;
  }

  async callTool(name: string, args: unknown, call: Call): Promise<ToolResult> {
    const { registry, projectRoot, events } = this.#services;
    const began = performance.now();
    let result: ToolResult;
    try {
      requireToolGrant(name, call);
      result = (await this.send(call, {
        kind: "tool",
        name,
        args,
        find: () => registry.get(key("tool", name)),
        invocation: ({ offer }) => ({
          action: "call",
          args: forgiveArguments(args, offer.kind === "tool" ? offer.listing.inputSchema : {}),
        }),
      })) as ToolResult;
      if (!call.isNested && isOversized(result)) result = await spill(projectRoot, name, result);
    } catch (error) {
      result = faultResult(toFault(error, "TOOL_FAILED"));
    }
    if (call.notices.size > 0) result = withNotices(result, call.notices);
    if (!call.isNested && events.listenerCount("call") > 0) {
      const durationMs = performance.now() - began;
      events.emit("call", { name, args, result, time: Date.now() - durationMs, durationMs });
    }
    return result;
  }

  async send(call: Call, target: Target): Promise<unknown> {
    if (this.#isClosed) throw new ToolbayError(HOST_CLOSED);
    const bytes = call.isNested ? undefined : this.#admission.enter(target.args ?? target.name);
    if (!call.isNested) this.#spares.onUse();
    this.#open.add(call);
    try {
      return await call.run(() => this.#dispatch(call, target));
    } finally {
      this.#open.delete(call);
      if (bytes !== undefined) this.#admission.leave(bytes);
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const call of this.#open) call.abort(HOST_CLOSED);
  }

  async #dispatch(call: Call, target: Target): Promise<unknown> {
    const { config } = this.#services;
    await config.refresh();
    if (config.fault && !call.isNested) call.notices.add(configNotice(config.fault));
    for (;;) {
      const { owner } = target.find() ?? (await this.#search(call, target));
      await owner.prepare?.(call);
      call.throwIfAborted();
      // The reload may have dropped the name, or lost it to another plugin.
      const entry = target.find();
      if (entry?.owner !== owner) continue;
      if (owner.staleNotice) call.notices.add(owner.staleNotice);
      return await entry.invoke(target.invocation(entry), call);
    }
  }

  /** An unknown name may be in a file that was saved a moment ago, or in an editor not yet attached. */
  async #search(call: Call, target: Target): Promise<Entry> {
    const { config, editor } = this.#services;
    // A plugin does not wait for itself: its `setup` may be what is asking.
    const due = this.#plugins.scan().filter(({ id }) => id !== call.caller?.id);
    // All of them first, since the lower id wins a name whatever the order of loading.
    if (!call.caller?.isSettingUp) await Promise.all(due.map((plugin) => plugin.refreshPromptly()));
    if (!target.find()) {
      const loading = due.filter((plugin) => call.caller?.isSettingUp || this.#plugins.busy.has(plugin));
      const waits = [...loading.map((plugin) => plugin.refresh()), this.#plugins.confirm(), editor.attach()];
      await untilFound(target, waits, config.current.loadTimeoutMs);
    }
    const entry = target.find();
    if (entry) return entry;
    call.throwIfAborted();
    // A file that went meanwhile may have been renamed.
    if (due.some((plugin) => plugin.isAbsent)) return await this.#search(call, target);
    throw new ToolbayError(this.#explainAbsence(target));
  }

  #explainAbsence({ kind, name }: Target): Fault {
    const { registry } = this.#services;
    const [problem] = registry.problems([key(kind, name)]);
    if (problem) return problem;
    if (registry.isClaimed(key(kind, name))) return disabledFault(`The ${kind} ${name}`);
    const names = registry.all(kind).map(({ listing }) => ("uri" in listing ? listing.uri : listing.name));
    const troubles = this.#plugins.status().flatMap(({ id, state, error }) => {
      // One that failed is tried again often, and its error says more.
      if (state === "loading" && !error) return [`The plugin "${id}" is still loading.`];
      if (state === "disabled" && id === name) return [`The plugin "${id}" is disabled.`];
      const hasFailed = error && ["failed", "stale", "loading"].includes(state);
      return hasFailed ? [`The plugin "${id}" failed to load: ${formatFault(error)}`] : [];
    });
    const hint = [didYouMean(name, names) ?? [], troubles.slice(0, MAX_FAILURES_NAMED)].flat().join("\n");
    return { code: "NOT_FOUND", message: `Unknown ${kind} "${clip(name, 200)}"`, hint: hint || undefined };
  }
}

/** Resolves once a wait has brought the target, all of them have ended, or `ms` have passed. */
function untilFound(target: Target, waits: Promise<unknown>[], ms: number): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => resolve(clearTimeout(timer));
    const timer = setTimeout(done, ms).unref();
    void Promise.allSettled(waits.map((wait) => wait.then(() => target.find() && done()))).then(done);
  });
}

function requireToolGrant(name: string, { caller }: Call): void {
  if (!caller?.permissions || allows(caller.permissions.tools, name)) return;
  throw new ToolbayError(denial(caller.id, "tools", name, `The plugin "${caller.id}" may not call ${name}`));
}

function configNotice(fault: Fault): string {
  return `The config is invalid, so the last valid one applies; if there was none, nothing is enabled.\n${formatFault(fault)}`;
}

/** Some clients hide text beside structured content, so there the notice has to come as an error. */
function withNotices(result: ToolResult, notices: Set<string>): ToolResult {
  const said = new Set(result.content.map((block) => block.type === "text" && block.text));
  const blocks = [...notices].filter((notice) => !said.has(notice)).map(textBlock);
  if (!result.structuredContent) return { ...result, content: [...result.content, ...blocks] };
  const account = `The tool did run, on the old version or config that the notice below describes, and returned: ${textOf(result)}`;
  return { content: [textBlock(account), ...blocks], isError: true };
}
