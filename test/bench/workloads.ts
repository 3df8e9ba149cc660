/**
 * What a subject serves: `count` tools, each in a file of its own, of which the first is called and edited.
 * `edit(version)` gives the file to save. It and `files` are toolbay's; other subjects go by the count alone.
 * `ask(client, args)` stands in for the call of the first tool, and gives a tool's result.
 */
import { BridgeSimulator, PipelineSimulator } from "../../src/testing/simulators/index.ts";
import { McpSimulator } from "../editor/support/mcp-simulator.ts";
import { DENO } from "../support/toolbay.ts";

const FEW = 10;
export const DESCRIPTION = "Repeats a text";
/** Every tool's answer, in JavaScript. */
export const ANSWER = "`${VERSION} ${text.length} ${text.repeat(times)}`";
export const ZOD_FIELDS =
  '{ text: z.string().describe("What to repeat"), times: z.number().int().default(1) }';
const VALIBOT_INPUT = `v.object({
    text: v.pipe(v.string(), v.description("What to repeat")),
    times: v.optional(v.pipe(v.number(), v.integer()), 1),
  })`;

export function toolNames(count) {
  return Array.from({ length: count }, (_, index) => `tool_${index}`);
}

export function declare(version) {
  return `const VERSION = "${version}";`;
}

function plugin(name, head, parts = {}) {
  return `${imports(head, parts)}export default ${definition(name, parts)};\n`;
}

function imports(head, { schemas = 'import * as v from "valibot";' }) {
  return `import { defineTool } from "toolbay";\n${schemas}\n${head}\n`;
}

function definition(name, { input = VALIBOT_INPUT, description = `"${DESCRIPTION}"`, answer = ANSWER }) {
  return `defineTool({
  name: "${name}",
  description: ${description},
  input: ${input},
  run: async ({ text, times }, ctx) => ${answer},
})`;
}

export function allInOnePlugin(count, version) {
  const definitions = toolNames(count).map((name) => definition(name, {}));
  return `${imports(declare(version), {})}export default [${definitions.join(", ")}];\n`;
}

function pluginFiles(names, head, parts) {
  return Object.fromEntries(names.map((name) => [`plugins/${name}.ts`, plugin(name, head, parts)]));
}

/** Plain plugins, but for the first, which also has `head` and `parts`. */
function workload(id, label, { count = FEW, head = "", parts, config = {}, files, ...rest }) {
  const [first, ...others] = toolNames(count);
  return {
    id,
    label,
    count,
    files: () => ({ "config/toolbay.json": config, ...pluginFiles(others, declare("v")), ...files }),
    edit: (version) => pluginFiles([first], `${head}\n${declare(version)}`, parts),
    ...rest,
  };
}

export const [TEN, FIVE_HUNDRED, FIVE_THOUSAND] = [FEW, 500, 5000].map((count) =>
  workload(`${count}`, `${count.toLocaleString("en")} plugins`, { count }),
);

// Its first line throws anywhere but on Deno.
export const ON_DENO = workload("unrestricted", "Deno plugin", {
  head: "void Deno.version.deno;",
  config: { denoPath: DENO },
});

export const RESTRICTED = workload("restricted", "restricted Deno plugin", {
  head: 'if (Deno.permissions.querySync({ name: "net" }).state === "granted") throw new Error("Unrestricted");',
  config: { denoPath: DENO, plugins: { tool_0: { permissions: {} } } },
});

export const ZOD = workload("zod", "Zod", {
  parts: { schemas: 'import { z } from "zod";', input: `z.object(${ZOD_FIELDS})` },
});

const USES_PLAYWRIGHT =
  'import { devices } from "playwright-core";\nif (!devices["Pixel 7"]) throw new Error("No devices");';
export const LARGE_PACKAGE = workload("package", "imports playwright-core", { head: USES_PLAYWRIGHT });
export const PRELOADED_PACKAGE = workload("preload", "preloads playwright-core", {
  head: USES_PLAYWRIGHT,
  config: { plugins: { tool_0: { preload: ["playwright-core"] } } },
});

/** An entry and a chain of 49 modules of 40 lines. The save is to the last, which holds the version. */
export const FIFTY_FILES = workload("files", "plugin of 50 files", {
  files: {
    "plugins/tool_0/index.ts": plugin("tool_0", 'import { VERSION } from "./part_1.ts";'),
    ...Object.fromEntries(
      Array.from({ length: 48 }, (_, index) => [`plugins/tool_0/part_${index + 1}.ts`, part(index + 2)]),
    ),
  },
  edit: (version) => ({ "plugins/tool_0/part_49.ts": `export ${declare(version)}` }),
});

function part(next) {
  const steps = Array.from({ length: 36 }, (_, index) => `  (text: string) => text.replace("${index}", ""),`);
  return `import { VERSION as inner } from "./part_${next}.ts";
const steps = [\n${steps.join("\n")}\n];
export const VERSION = steps.reduce((text, step) => step(text), inner);`;
}

export const SHARED_HELPER = workload("helper", "helper of 200 plugins", {
  count: 200,
  files: pluginFiles(toolNames(200), 'import { VERSION } from "./_helper.ts";', {
    description: `"${DESCRIPTION}, as of " + VERSION`,
  }),
  edit: (version) => ({ "plugins/_helper.ts": `export ${declare(version)}` }),
});

export const WITH_SETUP = workload("setup", "plugin with setup", {
  head: `import { definePlugin } from "toolbay";
let answer;
export const lifecycle = definePlugin({
  setup() {
    answer = (text, times) => ${ANSWER};
    return () => { answer = undefined; };
  },
});`,
  parts: { answer: "answer(text, times)" },
});

export const RESOURCE = workload("resource", "resource read", {
  head: `import { defineResource } from "toolbay";
export const resource = defineResource({
  name: "repeat", description: "${DESCRIPTION}", uri: "repeat://{text}/{times}", read: ({ text, times }) => ${ANSWER},
});`,
  ask: async (client, { text, times }) => ({
    content: (await client.readResource(`repeat://${text}/${times}`)).contents,
  }),
});

export const PROMPT = workload("prompt", "prompt get", {
  head: `import { definePrompt } from "toolbay";
export const prompt = definePrompt({
  name: "repeat", description: "${DESCRIPTION}", input: v.object({ text: v.string(), times: v.string() }),
  render: ({ text, times }) => ${ANSWER},
});`,
  async ask(client, { text, times }) {
    const { messages } = await client.getPrompt("repeat", { text, times: `${times}` });
    return { content: messages.map(({ content }) => content) };
  },
});

export const BY_NAME = workload("toolbay_call", "toolbay_call", {
  ask: (client, args) => client.call("toolbay_call", { name: "tool_0", arguments: args }),
});

export const NESTED_CALL = workload("nested", "ctx.callTool", {
  parts: { answer: 'ctx.callTool("tool_1", { text, times })' },
});

export const STATE = workload("state", "ctx.state, set and get", {
  parts: { answer: `ctx.state.set("answer", ${ANSWER}).then(() => ctx.state.get("answer"))` },
});

const bridge = (options) => new BridgeSimulator(options);
const pipeline = (options) => new PipelineSimulator(options);
const relayed = (options) => new McpSimulator("stdio", options);
export const SOCKET_EDITOR = withEditor("socket", "editor on a socket", bridge);
export const PIPELINE_EDITOR = withEditor("pipeline", "editor on HTTP", pipeline);
export const MCP_EDITOR = withEditor("mcp", "MCP editor on stdio", relayed);
export const LARGE_EDITOR = withEditor("commands", "editor of 300 commands", pipeline, { commands: 300 });
export const EVALUATE = withEditor("evaluate", "ctx.editor.evaluate, on a socket", bridge, {
  head: 'import { csharp } from "toolbay";',
  parts: { answer: `ctx.editor.evaluate(csharp\`var echo = \${${ANSWER}}; return echo;\`)` },
});

/** The first plugin's answer goes through a simulated editor, which runs in the benchmark's process. */
function withEditor(id, label, simulate, { commands = 1, ...firstPlugin } = {}) {
  const editorTools = Array.from({ length: commands }, (_, index) => `command_${index}`);
  const tools = editorTools.map((name) => ({
    name,
    description: "Gives its message back",
    inputSchema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] },
    run: ({ message }) => ({ success: true, message }),
  }));
  // No C# is compiled: the value is the literal in the source.
  const evaluate = (source) => JSON.parse(/var echo = (".*?");/.exec(source)[1]);
  return workload(id, label, {
    parts: { answer: `(await ctx.editor.call("${editorTools.at(-1)}", { message: ${ANSWER} })).message` },
    ...firstPlugin,
    editorTools,
    async surround({ root, env, defer, configure }) {
      const editor = simulate({ projectPath: root, statusDir: env.UNITY_MCP_STATUS_DIR, tools, evaluate });
      defer(() => editor.quit());
      await editor.start();
      configure({ editor: { ...editor.config, expose: ["command_*"] } });
    },
  });
}
