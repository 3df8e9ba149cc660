import * as v from "valibot";
import { isRecord } from "../api/schema.ts";
import { MAX_TIMER_MS } from "../api/timers.ts";

export const DEFAULT_TIMEOUT_MS = 60_000;
export const DEFAULT_MEMORY_MB = 2048;

type Described<Schema extends v.GenericSchema> = v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>>;

function optional<
  Schema extends v.GenericSchema,
  Fallback extends v.InferInput<Schema> | undefined = undefined,
>(
  description: string,
  schema: Schema,
  fallback?: Fallback,
): v.OptionalSchema<Described<Schema>, NoInfer<Fallback>> {
  return v.optional(v.pipe(schema, v.description(description)), fallback as Fallback);
}

export const NOT_A_LIST = "Expected an object, but this is a list";

/** As `v.record`, which would take a list, and drop the keys "prototype" and "constructor" in silence. */
function dictionary<Value extends v.GenericSchema>(
  value: Value,
): v.GenericSchema<Record<string, v.InferInput<Value>>, Record<string, v.InferOutput<Value>>> {
  const record = v.record(v.string(), value);
  const exact = v.lazy((input) => {
    if (!isRecord(input)) return Array.isArray(input) ? v.custom(() => false, NOT_A_LIST) : record;
    return v.object(Object.fromEntries(Object.keys(input).map((name) => [name, value])));
  });
  // Still a record to the JSON Schema generator and to `keysAt`.
  return { ...record, "~run": exact["~run"].bind(exact) } as never;
}

const text = v.pipe(v.string(), v.nonEmpty("Expected a string that is not empty"));
const texts = v.array(text);
const grant = v.union([v.boolean(), texts], "Expected true, false or a list of strings");
const milliseconds = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MAX_TIMER_MS));
const variables = dictionary(v.string());

const permissions = v.strictObject({
  read: optional("Files and folders that it may read, relative to the project.", grant, false),
  write: optional("Files and folders that it may write, relative to the project.", grant, false),
  net: optional("Hosts that it may reach, as host or host:port.", grant, false),
  env: optional("Environment variables that it may use.", grant, false),
  run: optional("Programs that it may start. They run unrestricted.", grant, false),
  editor: optional("Editor tools that it may call, as globs. evaluate needs true.", grant, false),
  tools: optional("Tools that it may reach through ctx.callTool, as globs.", grant, false),
});

const plugin = v.strictObject({
  enabled: optional("Overrules enableByDefault.", v.boolean()),
  options: optional("Handed to the plugin as ctx.options.", dictionary(v.unknown())),
  env: optional("Extra environment variables for its process.", variables),
  timeoutMs: optional("The deadline of each call. Overrules the tool's own.", milliseconds),
  maxMemoryMb: optional(
    `The cap on its JavaScript heap. The default is ${DEFAULT_MEMORY_MB}.`,
    v.pipe(v.number(), v.integer(), v.minValue(32)),
  ),
  preload: optional("Packages that are imported ahead of its next save, so that it reloads sooner.", texts),
  runtime: optional("What it runs on. The default is auto.", v.picklist(["auto", "node", "deno"])),
  permissions: optional("Runs it on Deno with these rights and no others.", permissions),
});

const editor = v.pipe(
  v.strictObject({
    kind: optional(
      "How to reach the editor. auto takes whichever Unity endpoint the project has.",
      v.picklist(["auto", "unity-socket", "unity-pipeline", "mcp", "none"]),
      "auto",
    ),
    projectPath: optional("The Unity project's folder, relative to the project.", text, "."),
    expose: optional("Which of the editor's tools are listed, as globs.", texts),
    command: optional("For mcp: the program that serves MCP on stdio.", text),
    args: optional("For mcp: the command's arguments.", v.array(v.string())),
    env: optional("For mcp: extra environment variables for the command.", variables),
    url: optional("For mcp: a Streamable HTTP endpoint.", v.pipe(v.string(), v.url())),
    headers: optional("For mcp: headers to send to the url.", variables),
  }),
  v.check(
    ({ kind, command, url }) => kind !== "mcp" || (command === undefined) !== (url === undefined),
    'The kind "mcp" needs either "command" or "url"',
  ),
);

export const configSchema = v.strictObject({
  $schema: v.optional(v.string()),
  version: optional("The version of this format.", v.literal(1), 1),
  pluginDirs: optional("Plugin folders: relative to the project, absolute, or ~/…", texts, ["plugins"]),
  enableByDefault: optional('If false, only plugins with "enabled": true run.', v.boolean(), true),
  plugins: optional("Settings by plugin id.", dictionary(plugin), {}),
  disabledTools: optional("Tools, resources and prompts to switch off, as globs.", texts, []),
  disabledGroups: optional("Groups to switch off, as globs.", texts, []),
  defaultPermissions: optional("Permissions for every plugin that has none of its own.", permissions),
  loadTimeoutMs: optional("The deadline of a plugin's import, and of its setup.", milliseconds, 10_000),
  denoPath: optional("Where Deno is, if not in the project's packages or on PATH.", text),
  editor: optional("The editor that ctx.editor reaches.", editor, {}),
});

export type Config = v.InferOutput<typeof configSchema>;
export type EditorConfig = Config["editor"];
export type Permissions = v.InferOutput<typeof permissions>;
export type Grant = Permissions["read"];

/** The keys that the object at `path` may have. */
export function keysAt(path: readonly (string | number)[]): string[] {
  type Node = { wrapped?: Node; entries?: Record<string, Node>; value?: Node };
  const unwrap = (node?: Node): Node | undefined => node?.wrapped ?? node;
  const found = path.reduce<Node | undefined>(
    (node, step) => unwrap(node?.entries?.[step] ?? node?.value),
    configSchema as Node,
  );
  return Object.keys(found?.entries ?? {});
}
