/** The files that a new project starts with. */

export const FIRST_PLUGIN = `import { defineTool } from "toolbay";
import * as v from "valibot";

// Edit and save: the next call runs the new code. Try it with: toolbay call hello '{"name":"Ada"}'
export default defineTool({
  name: "hello",
  description: "Greet someone",
  input: v.object({ name: v.optional(v.pipe(v.string(), v.description("Who to greet")), "world") }),
  run: ({ name }) => \`Hello, \${name}!\`,
});
`;

/** `schemaPath` is relative to the config's folder. */
export function firstConfig(schemaPath: string | undefined): string {
  const config = { $schema: schemaPath, pluginDirs: ["plugins"], plugins: {}, disabledTools: [] };
  return `${JSON.stringify(config, null, 2)}\n`;
}
