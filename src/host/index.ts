/** What embedders import from "toolbay/host". */
export type { Editor, EditorCall, EditorOptions, EditorTool } from "../editor/editor.ts";
export { createHost } from "./create-host.ts";
export type * from "./types.ts";
