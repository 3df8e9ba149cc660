import { createHash } from "node:crypto";
import { NAME_PATTERN, RESERVED_PREFIX, type ToolAnnotations, type ToolListing } from "../api/listing.ts";
import { isRecord } from "../api/schema.ts";
import type { RemoteTool } from "./adapter.ts";
import type { EditorTool } from "./editor.ts";

export interface CatalogueEntry extends EditorTool {
  remote: RemoteTool;
}

/** The editor's tools, under names and in shapes that every MCP client accepts. */
export function toCatalogue(remotes: RemoteTool[]): CatalogueEntry[] {
  const byName = new Map(remotes.map((remote) => [remote.name, remote]));
  const plainNames = [...byName.keys()].map(plainName);
  return [...byName.values()].map((remote) => {
    const plain = plainName(remote.name);
    // Whatever the list's order, a name that needed no change keeps it and its rivals get a hash.
    const isShared = plain !== remote.name && plainNames.indexOf(plain) !== plainNames.lastIndexOf(plain);
    const name = isShared || !NAME_PATTERN.test(plain) ? `${plain.slice(0, 37)}_${hash(remote.name)}` : plain;
    const groups = [...new Set(["editor", ...(remote.groups ?? [])])];
    return { editorName: remote.name, listing: toListing(name, remote), groups, remote };
  });
}

/** By the editor's name for it, or by the one that clients see. */
export function findTool<Tool extends EditorTool>(tools: Tool[], name: string): Tool | undefined {
  return tools.find(({ editorName, listing }) => editorName === name || listing.name === name);
}

/** The entries of a list that at least have a name. */
export function namedTools(list: unknown): RemoteTool[] {
  if (!Array.isArray(list)) return [];
  return list
    .filter(isRecord)
    .flatMap(({ name, title, description, inputSchema, outputSchema, annotations }) =>
      typeof name === "string" ? [{ name, title, description, inputSchema, outputSchema, annotations }] : [],
    );
}

function plainName(name: string): string {
  const plain = name.replace(/[^\w-]/g, "_");
  return /^[A-Za-z]/.test(plain) && !plain.startsWith(RESERVED_PREFIX) ? plain : `editor_${plain}`;
}

function hash(name: string): string {
  return createHash("sha256").update(name).digest("hex").slice(0, 8);
}

function toListing(name: string, remote: RemoteTool): ToolListing {
  const { title, description, inputSchema, outputSchema, annotations } = remote;
  return {
    name,
    ...(typeof title === "string" && { title }),
    ...(typeof description === "string" && { description }),
    inputSchema: {
      ...(isRecord(inputSchema) ? withoutUnset(inputSchema) : { properties: {} }),
      type: "object",
    },
    ...(isRecord(outputSchema) &&
      outputSchema.type === "object" && { outputSchema: withoutUnset(outputSchema) }),
    ...(isRecord(annotations) && { annotations: wellTyped(annotations) }),
  };
}

/** A client that meets an annotation of the wrong type throws away the whole list. */
function wellTyped(annotations: Record<string, unknown>): ToolAnnotations {
  const fits = ([key, value]: [string, unknown]): boolean => {
    if (key === "title") return typeof value === "string";
    return key.endsWith("Hint") ? typeof value === "boolean" : value !== null;
  };
  return Object.fromEntries(Object.entries(annotations).filter(fits));
}

/** Keywords under which null is a value. Elsewhere, Unity writes it for what is not set. */
const DATA_KEYWORDS = new Set(["default", "const", "enum", "examples"]);

/** The keys of `properties` are not keywords, though a parameter may well be called "default". */
function withoutUnset(schema: Record<string, unknown>, hasKeywords = true): Record<string, unknown> {
  const members = Object.entries(schema).flatMap(([key, member]) => {
    if (hasKeywords && DATA_KEYWORDS.has(key))
      return key === "enum" && member === null ? [] : [[key, member]];
    const clean = (part: unknown): unknown =>
      isRecord(part) ? withoutUnset(part, !hasKeywords || key !== "properties") : part;
    return member === null ? [] : [[key, Array.isArray(member) ? member.map(clean) : clean(member)]];
  });
  return Object.fromEntries(members);
}
