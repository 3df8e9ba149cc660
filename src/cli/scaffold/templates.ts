/** What `init` and `new` write. Each style answers the same call, so that one test serves them all. */
export const STYLES = ["typed", "schema", "class", "runtime"] as const;

export type Style = (typeof STYLES)[number];

export const SAMPLE_ARGUMENTS = '{"name":"Ada"}';

const DESCRIPTION = '"Greet someone. Say here what the tool does, and when a model should use it."';
const INPUT = 'v.object({ name: v.optional(v.pipe(v.string(), v.description("Who")), "world") })';

/** `name` fits `NAME_PATTERN`, so it is safe in a string. */
export const PLUGIN_TEMPLATES: Record<Style, (name: string) => string> = {
  typed: (name) => `import { defineTool } from "toolbay";
import * as v from "valibot";

export default defineTool({
  name: "${name}",
  description: ${DESCRIPTION},
  input: ${INPUT},
  // A string is sent as text, and any other value as JSON. The second parameter, ctx, reaches the editor.
  run: ({ name }) => \`Hello, \${name}!\`,
});
`,

  schema: (name) => `import { defineTool } from "toolbay";

export default defineTool({
  name: "${name}",
  description: ${DESCRIPTION},
  // The arguments are checked against this, and take their type from it.
  inputSchema: {
    type: "object",
    properties: { name: { type: "string", description: "Who", default: "world" } },
  },
  run: ({ name }) => \`Hello, \${name}!\`,
});
`,

  class: (name) => `import { mcpTool, type ToolArgs } from "toolbay";
import * as v from "valibot";

const input = ${INPUT};

@mcpTool({
  name: "${name}",
  description: ${DESCRIPTION},
  input,
})
export class ${pascalCase(name)}Tool {
  // One instance serves until this file is saved again.
  #greeted = new Set<string>();

  execute({ name }: ToolArgs<typeof input>): string {
    const greeting = this.#greeted.has(name) ? "Hello again" : "Hello";
    this.#greeted.add(name);
    return \`\${greeting}, \${name}!\`;
  }
}
`,

  runtime: (name) => `import { definePlugin, defineTool } from "toolbay";
import * as v from "valibot";

export default definePlugin({
  // Runs once for each version of this file. Tools can be registered and unregistered at any time.
  setup({ registry }) {
    registry.registerTool(
      defineTool({
        name: "${name}",
        description: ${DESCRIPTION},
        input: ${INPUT},
        run: ({ name }) => \`Hello, \${name}!\`,
      }),
    );
    return () => {
      // Close here whatever setup opened.
    };
  },
});
`,
};

/** `schemaPath` is relative to the config's folder. */
export function firstConfig(schemaPath: string | undefined): string {
  const config = { $schema: schemaPath, pluginDirs: ["plugins"], plugins: {}, disabledTools: [] };
  return `${JSON.stringify(config, null, 2)}\n`;
}

export function testTemplate(name: string): string {
  return `import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

test("${name} greets by name", async (t) => {
  // For a plugin that uses ctx.editor, add { editor: { tools, evaluate } } or { recording }.
  const plugin = await loadPlugin(new URL("./${name}.ts", import.meta.url));
  t.after(plugin.close);

  assert.equal(await plugin.text("${name}", { name: "Ada" }), "Hello, Ada!");
  assert.match(await plugin.error("${name}", { name: 7 }), /INVALID_ARGUMENTS/);
});
`;
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|[_-]+)(.?)/g, (_all, first: string) => first.toUpperCase());
}
