/** What tests import from "toolbay/testing". */
export type { EditorRequest } from "./editor-request.ts";
export { type LoadedPlugin, type LoadOptions, loadPlugin } from "./load-plugin.ts";
export type { EditorScript, ScriptedTool } from "./script.ts";
export * from "./simulators/index.ts";
