import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { formatFault, messageOf } from "../api/fault.ts";
import type { Kind, Listings, Offer } from "../api/listing.ts";
import { matcher } from "../config/globs.ts";
import { LiveConfig } from "../config/live-config.ts";
import { findProjectRoot } from "../config/paths.ts";
import type { Config } from "../config/schema.ts";
import { Registry } from "../registry/registry.ts";
import { locateProgram } from "../runner/program.ts";
import { Announcer } from "./announcer.ts";
import { Call } from "./call.ts";
import { documentMethods } from "./documents.ts";
import { EditorLink } from "./editor-link.ts";
import { embedderRegistry } from "./embedder.ts";
import { registerFixedTools } from "./fixed-tools.ts";
import { HOST_SOURCE, Log } from "./log.ts";
import { PluginSet } from "./plugin-set.ts";
import { Router } from "./router.ts";
import type { Entry, Services } from "./services.ts";
import { StateStore } from "./state-store.ts";
import type { Host, HostEvents, HostOptions, HostStatus } from "./types.ts";
import { Workshop } from "./workshop.ts";

/** What cleanups get when the host closes. The whole close has to fit in 2 s. */
const CLOSE_GRACE_MS = 1000;
/** Background work starts after the first list, or after this long without one. */
const WARM_UP_DELAY_MS = 200;

/** Starts a host, and resolves once the project's plugins have loaded, failed or proved slow. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const projectRoot = findProjectRoot(options.projectRoot);
  const events = new EventEmitter<HostEvents>().setMaxListeners(0);
  const log = new Log((entry) => events.emit("log", entry));
  const config = new LiveConfig(projectRoot, options.config);
  const registry = new Registry<Entry>((change, owner) => announcer.announce(change, owner));
  const basics = { projectRoot, config, events, log, registry };
  const editor = new EditorLink(basics, options.createEditor);
  const services: Services = {
    ...basics,
    editor,
    state: new StateStore(),
    callTool: (name, args, call) => router.callTool(name, args, call),
  };
  const workshop = new Workshop(services, await locateProgram(), options);
  const plugins = new PluginSet(workshop, options.pluginFiles);
  const router: Router = new Router(services, plugins, workshop.spares);
  const announcer: Announcer = new Announcer(basics, () => plugins.busy.size);

  const applyConfig = (): void => {
    if (config.fault) log.write(HOST_SOURCE, "error", formatFault(config.fault));
    const isEnabled = offerFilter(config.current);
    registry.setFilter(isEnabled);
    editor.configure(isEnabled);
    plugins.configure();
  };
  await config.refresh();
  applyConfig();
  config.onChange = () => {
    applyConfig();
    plugins.scan();
    events.emit("statusChanged");
  };

  const status = (): HostStatus => ({
    projectRoot,
    configError: config.fault,
    plugins: plugins.status(),
    problems: registry.problems(),
    warnings: plugins.discovery.warnings,
    editor: editor.status(),
  });

  let closing: Promise<void> | undefined;
  let watching: Promise<() => Promise<void>> | undefined;
  const warmUp = (): void => {
    if (options.watch === false || watching || closing) return;
    watching = import("./live-reload.ts").then(({ watchProject }) => watchProject(plugins, services));
    Promise.all([
      workshop.warmUp((id) => plugins.discovery.files.has(id)),
      editor.attach(),
      plugins.confirm(),
    ]).catch((error) => void (closing ?? log.write(HOST_SOURCE, "warn", messageOf(error))));
  };
  const close = async (): Promise<void> => {
    announcer.close();
    router.close();
    const graceful = Promise.allSettled([plugins.close(), editor.close(), watching?.then((stop) => stop())]);
    await Promise.race([graceful, delay(CLOSE_GRACE_MS, undefined, { ref: false })]);
    await workshop.close();
  };
  const list = async <Of extends Kind>(kind: Of): Promise<Listings[Of][]> => {
    await plugins.rescan();
    if (watching) workshop.spares.onUse();
    else setTimeout(warmUp, 1);
    return registry.list(kind);
  };

  await plugins.rescan();
  registerFixedTools(services, { status, catchUp: () => Promise.all([plugins.rescan(), editor.attach()]) });
  announcer.settle();
  setTimeout(warmUp, WARM_UP_DELAY_MS).unref();

  return {
    projectRoot,
    events,
    registry: embedderRegistry(services),
    listTools: () => list("tool"),
    listResources: () => list("resource"),
    listResourceTemplates: () => list("template"),
    listPrompts: () => list("prompt"),
    callTool: (name, args, callOptions = {}) => router.callTool(name, args, new Call(name, callOptions)),
    ...documentMethods(router, services),
    settle: async () => void (await Promise.all([plugins.settle(), editor.attach()])),
    status,
    recentLog: () => log.recent(),
    editorTools: () => editor.tools(),
    close: () => (closing ??= close()),
  };
}

function offerFilter({ disabledTools, disabledGroups }: Config): (offer: Offer) => boolean {
  const isDisabledName = matcher(disabledTools);
  const isDisabledGroup = matcher(disabledGroups);
  return ({ listing, groups }) =>
    !isDisabledName(listing.name) && !groups.some((group) => isDisabledGroup(group));
}
