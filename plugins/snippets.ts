import { definePlugin, defineTool, type ToolDefinition } from "toolbay";
import * as v from "valibot";

type Snippets = Record<string, string>;

function snippetTool(name: string, text: string): ToolDefinition {
  return defineTool({
    name: `snippet_${name}`,
    description: `Give the saved text "${name}".`,
    groups: ["snippets"],
    annotations: { readOnlyHint: true },
    run: () => text,
  });
}

/** The runtime API: each saved text becomes a tool of its own. `ctx.state` carries them over a reload. */
export default definePlugin({
  options: v.object({ preset: v.optional(v.record(v.string(), v.string()), {}) }),
  async setup({ registry, state, options }) {
    const snippets = { ...options.preset, ...(await state.get<Snippets>("snippets")) };
    for (const [name, text] of Object.entries(snippets)) registry.registerTool(snippetTool(name, text));

    registry.registerTool(
      defineTool({
        name: "save_snippet",
        description: "Keep a text until the host stops, as a new tool snippet_NAME. Without text, remove it.",
        groups: ["snippets"],
        input: v.object({ name: v.pipe(v.string(), v.regex(/^[\w-]{1,38}$/)), text: v.optional(v.string()) }),
        async run({ name, text }) {
          if (text === undefined) {
            delete snippets[name];
            registry.unregisterTool(`snippet_${name}`);
          } else {
            snippets[name] = text;
            registry.registerTool(snippetTool(name, text));
          }
          await state.set("snippets", snippets);
          return Object.keys(snippets);
        },
      }),
    );
  },
});
