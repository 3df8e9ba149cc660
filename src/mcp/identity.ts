import { VERSION } from "../api/version.ts";
import { packagePath } from "../config/package-path.ts";

export const SERVER_INFO = { name: "toolbay", version: VERSION };

// Clients cut this at 2 KB.
const instructions = `toolbay serves tools from TypeScript files in this project's plugin folder (plugins/, unless \
pluginDirs in config/toolbay.json says otherwise). To gain a tool, write a file there. It is live once saved, with \
no install, build or restart:

import { defineTool } from "toolbay";
import * as v from "valibot";

export default defineTool({
  name: "add",
  description: "Add two numbers",
  input: v.object({ a: v.number(), b: v.number() }),
  run: ({ a, b }, ctx) => a + b,
});

Your list of tools may lag behind the files. These three never do:
- toolbay_call { name, arguments } calls any tool, also one that you have just written.
- toolbay_find { query } gives the current tools with their schemas.
- toolbay_status gives each plugin's state, load errors with file and line, recent logs and the editor's state.

A save that fails to load leaves the previous version serving, and its results say so. A plugin reaches the Unity \
Editor through ctx.editor. The guide is at ${packagePath("docs/agents.md")}`;

/** What both SDKs' servers are built with. */
export const SERVER_OPTIONS = {
  instructions,
  capabilities: {
    tools: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    prompts: { listChanged: true },
    completions: {},
    logging: {},
  },
  // The default builds Ajv for each server, only to check a form's answers. The plugin that asked does that.
  jsonSchemaValidator: {
    getValidator(): never {
      throw new Error("The SDK's elicitInput is not used");
    },
  },
};
