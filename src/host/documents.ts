import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";
import { type ResourceContents, textBlock } from "../api/content.ts";
import { key, type PromptMessage } from "../api/listing.ts";
import { forgiveArguments } from "../registry/forgiving-arguments.ts";
import { Call } from "./call.ts";
import type { Router } from "./router.ts";
import type { Entry, Services } from "./services.ts";
import type { Host } from "./types.ts";

/** Resources, prompts and completion, on the same path as tool calls. */
export function documentMethods(
  router: Router,
  { registry }: Services,
): Pick<Host, "readResource" | "getPrompt" | "complete"> {
  const findResource = (uri: string): Entry | undefined => {
    // A disabled resource stays off, even where a template would match it.
    if (registry.isClaimed(key("resource", uri))) return registry.get(key("resource", uri));
    return registry.all("template").find(({ entry }) => variablesOf(entry, uri))?.entry;
  };

  return {
    async readResource(uri, options = {}) {
      const call = new Call(uri, options);
      const { contents } = (await router.send(call, {
        kind: "resource",
        name: uri,
        find: () => findResource(uri),
        invocation: (entry) => ({ action: "read", uri, variables: variablesOf(entry, uri) ?? {} }),
      })) as { contents: ResourceContents[] };
      return {
        contents: [
          ...contents,
          ...Array.from(call.notices, (text) => ({ uri, mimeType: "text/plain", text })),
        ],
      };
    },

    async getPrompt(name, args, options = {}) {
      const call = new Call(name, options);
      const prompt = (await router.send(call, {
        kind: "prompt",
        name,
        args,
        find: () => registry.get(key("prompt", name)),
        invocation: ({ offer }) => ({
          action: "render",
          args: forgiveArguments(args, offer.argumentSchema ?? {}),
        }),
      })) as { description?: string; messages: PromptMessage[] };
      for (const notice of call.notices) prompt.messages.push({ role: "user", content: textBlock(notice) });
      return prompt;
    },

    async complete({ ref, argument, context }, options = {}) {
      const [kind, name] =
        ref.type === "ref/prompt" ? (["prompt", ref.name] as const) : (["resource", ref.uri] as const);
      return (await router.send(new Call(name, options), {
        kind,
        name,
        args: [argument, context],
        find: () => registry.get(key(kind, name)) ?? registry.get(key("template", name)),
        invocation: () => ({
          action: "complete",
          argument: argument.name,
          typed: argument.value,
          others: context?.arguments ?? {},
        }),
      })) as string[];
    },
  };
}

function variablesOf({ offer }: Entry, uri: string): Record<string, string> | undefined {
  if (offer.kind !== "template") return undefined;
  try {
    const matched = new UriTemplate(offer.listing.uriTemplate).match(uri);
    if (!matched) return undefined;
    return Object.fromEntries(
      Object.entries(matched).map(([name, value]) => [name, decodeURIComponent(`${value}`)]),
    );
  } catch {
    // A URI with a stray % matches nothing.
    return undefined;
  }
}
