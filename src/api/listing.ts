/** What clients are told of tools, resources and prompts, in MCP's own shapes. */
import type { ContentBlock } from "./content.ts";
import type { JsonSchema } from "./schema.ts";

export type ToolAnnotations = {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

type Named = { name: string; title?: string; description?: string };

export type ToolListing = Named & {
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: ToolAnnotations;
};

export type ResourceListing = Named & { uri: string; mimeType?: string };

export type TemplateListing = Named & { uriTemplate: string; mimeType?: string };

export type PromptListing = Named & {
  arguments: { name: string; description?: string; required: boolean }[];
};

export type PromptMessage = { role: "user" | "assistant"; content: ContentBlock };

export interface Listings {
  tool: ToolListing;
  resource: ResourceListing;
  template: TemplateListing;
  prompt: PromptListing;
}

export type Kind = keyof Listings;

/** One thing that a plugin offers, as plain data. */
export type Offer<Of extends Kind = Kind> = {
  [K in Of]: {
    kind: K;
    listing: Listings[K];
    groups: string[];
    /** A prompt's listing has no schema, and clients send all of its arguments as strings. */
    argumentSchema?: JsonSchema;
  };
}[Of];

/** 64 characters is the tightest client limit, and that client's prefix takes up to 18. */
export const NAME_PATTERN = /^[A-Za-z][A-Za-z0-9_-]{0,45}$/;
export const NAME_RULE = "a letter, then letters, digits, _ or -, and at most 46 characters in all";

export const RESERVED_PREFIX = "toolbay_";

/** What no two offers may share: a name among tools and among prompts, a URI among resources. */
export function keyOf({ kind, listing }: Offer): string {
  if (kind === "resource") return key(kind, listing.uri);
  return key(kind, kind === "template" ? listing.uriTemplate : listing.name);
}

export function key(kind: Kind, identity: string): string {
  return `${kind} ${identity}`;
}
