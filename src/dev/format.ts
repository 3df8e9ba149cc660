/** Wording that the commands and the dev page share. */
import type { ContentBlock, ToolResult } from "../api/content.ts";
import type { Progress } from "../api/context.ts";

export function formatTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function formatProgress({ progress, total, message = "" }: Progress): string {
  return `${progress}${total === undefined ? "" : `/${total}`} ${message}`.trim();
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Undefined unless `text` is compact JSON that survives parsing: a 64-bit id would be rounded. */
export function indentJson(text: string): string | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, undefined, 2) : undefined;
  } catch {
    return undefined;
  }
}

export function renderResult({ content }: ToolResult): string {
  return content.map(renderBlock).join("\n");
}

function renderBlock(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource" && "text" in block.resource) return block.resource.text;
  return `[${"mimeType" in block ? block.mimeType : block.type}; --json shows the data]`;
}
