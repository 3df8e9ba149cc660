import type { ToolRegistry } from "../api/context.ts";
import { keyOf } from "../api/listing.ts";
import { DEFAULT_TIMEOUT_MS } from "../config/schema.ts";
import { Channel } from "../plugin-process/channel.ts";
import type { HostLink } from "../plugin-process/context.ts";
import type { PublishedOffer } from "../plugin-process/messages.ts";
import { PluginRuntime } from "../plugin-process/runtime.ts";
import type { ProcessLink } from "../runner/plugin-process.ts";
import { locateThrown } from "./embedder-faults.ts";
import { type Entry, type Owner, RANK, type Services } from "./services.ts";
import { Session } from "./session.ts";

/** Each change publishes the whole list. Past this length, the changes of one tick go together, as a plugin's do. */
const MAX_PUBLISHED_AT_ONCE = 100;

/** `host.registry`: a plugin like any other, but inside this process. */
export function embedderRegistry(services: Services): ToolRegistry {
  const owner: Owner = { id: "embedder", rank: RANK.embedder };
  const toPlugin: ProcessLink = new Channel((batch) => toHost.receive(batch));
  const toHost: HostLink = new Channel((batch) => toPlugin.receive(batch));

  const runtime = new PluginRuntime(toHost, services.projectRoot);
  toHost.handlers = {
    ...runtime.handlers,
    async invoke(params) {
      try {
        return await runtime.handlers.invoke(params);
      } catch (error) {
        throw locateThrown(services.projectRoot, error);
      }
    },
  };
  runtime.registry.schedule = (publish) =>
    runtime.registry.handlers.size <= MAX_PUBLISHED_AT_ONCE ? publish() : queueMicrotask(publish);

  const toEntry = (offer: PublishedOffer): Entry => ({
    owner,
    offer,
    revision: `${offer.revision}`,
    invoke(invocation, call) {
      call.setTimeout(offer.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      return session.invoke(keyOf(offer), invocation, call);
    },
  });
  const session = new Session(
    toPlugin,
    {
      id: owner.id,
      permissions: undefined,
      onPublish: (offers) => services.registry.swap(owner, offers.map(toEntry)),
      onRefresh: () => services.registry.refresh(),
    },
    services,
  );
  return runtime.registry.api;
}
