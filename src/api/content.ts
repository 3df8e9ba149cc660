import { Buffer } from "node:buffer";
import { type Fault, formatFault } from "./fault.ts";

export type ResourceContents = { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string; description?: string; mimeType?: string }
  | { type: "resource"; resource: ResourceContents };

/** A tool's answer, as MCP clients receive it. */
export type ToolResult = {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
};

// A mark, not a shape test: a tool may well return data that has a `content` field.
const RESULT = Symbol.for("toolbay.result");

/** Marks a finished result, so that a tool which returns it passes it on unchanged. */
export function asResult(result: ToolResult): ToolResult {
  return Object.defineProperty(result, RESULT, { value: true });
}

export function isResult(value: unknown): value is ToolResult {
  return typeof value === "object" && value !== null && RESULT in value;
}

export function textBlock(text: string): ContentBlock {
  return { type: "text", text };
}

/** The text blocks of a result, a line apart. */
export function textOf(result: ToolResult): string {
  return result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function faultResult(fault: Fault): ToolResult {
  return asResult({ content: [textBlock(formatFault(fault))], isError: true });
}

/** Mixed content, in order: strings as text, what the other helpers made as it is, other values as JSON. */
export function content(...parts: unknown[]): ToolResult {
  const blocks = parts.flatMap((part) => {
    if (isResult(part)) return part.content;
    return part === undefined ? [] : [textBlock(typeof part === "string" ? part : toJson(part))];
  });
  return asResult({ content: blocks });
}

/** An image, from bytes or Base64. */
export function image(data: Uint8Array | string, mimeType = "image/png"): ToolResult {
  return asResult({ content: [{ type: "image", data: toBase64(data), mimeType }] });
}

/** A sound, from bytes or Base64. */
export function audio(data: Uint8Array | string, mimeType = "audio/wav"): ToolResult {
  return asResult({ content: [{ type: "audio", data: toBase64(data), mimeType }] });
}

/** A link to something that the client can fetch. */
export function link(
  uri: string | URL,
  details: { name?: string; description?: string; mimeType?: string } = {},
): ToolResult {
  return asResult({ content: [{ type: "resource_link", uri: `${uri}`, name: `${uri}`, ...details }] });
}

/** A document carried inside the result. */
export function embed(uri: string | URL, data: Uint8Array | string, mimeType?: string): ToolResult {
  return asResult({ content: [{ type: "resource", resource: toContents(`${uri}`, data, mimeType) }] });
}

export function toContents(uri: string, data: Uint8Array | string, mimeType?: string): ResourceContents {
  return { uri, mimeType, ...(typeof data === "string" ? { text: data } : { blob: toBase64(data) }) };
}

/** `JSON.stringify`, refusing what it would silently turn into something else. */
export function toJson(value: unknown): string {
  const json: string | undefined = JSON.stringify(value, (key, member: unknown) => {
    if (!isLostInJson(member)) return member;
    const what = typeof member === "number" ? member : described(member as object);
    throw new TypeError(`${what}${key ? ` at "${key}"` : ""} has no JSON form`);
  });
  if (json === undefined) throw new TypeError(`A ${typeof value} has no JSON form`);
  return json;
}

/** Built-in objects, such as a Map, an Error, a Response or an iterator, keep their content out of JSON's sight. */
function isLostInJson(value: unknown): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  if (typeof value !== "object" || value === null) return false;
  if (!(Symbol.toStringTag in value)) return value instanceof Error || value instanceof RegExp;
  return (
    value instanceof Map ||
    value instanceof Set ||
    ArrayBuffer.isView(value) ||
    Object.keys(value).length === 0
  );
}

function described(value: object): string {
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return `${/^[AEIO]/.test(kind) ? "An" : "A"} ${kind}`;
}

function toBase64(data: Uint8Array | string): string {
  return typeof data === "string" ? data : Buffer.from(data).toString("base64");
}
