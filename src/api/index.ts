/** What plugin authors import from "toolbay". */
export type { ContentBlock, ResourceContents, ToolResult } from "./content.ts";
export { audio, content, embed, image, link, textOf } from "./content.ts";
export type * from "./context.ts";
export { csharp } from "./csharp.ts";
export type * from "./define.ts";
export { definePlugin, definePrompt, defineResource, defineTool, mcpTool } from "./define.ts";
export type * from "./editor.ts";
export type { Fault, FaultCode, SourceLocation } from "./fault.ts";
export { ToolbayError } from "./fault.ts";
export type { ToolAnnotations, ToolListing } from "./listing.ts";
export type { JsonSchema, StandardSchema, ToolArgs } from "./schema.ts";
