import { AssertionError } from "node:assert";
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type ToolResult, textOf } from "../api/content.ts";
import { formatFault, ToolbayError } from "../api/fault.ts";
import { RESERVED_PREFIX, type ToolListing } from "../api/listing.ts";
import { ancestors, hasConfig } from "../config/paths.ts";
import { type CallOptions, createHost, type Host } from "../host/index.ts";
import { idOfFile } from "../loader/discover.ts";
import type { EditorRequest } from "./editor-request.ts";
import { fromRecording } from "./recording.ts";
import { type EditorScript, fromScript, OFFLINE } from "./script.ts";
import { type Answer, openStandIn, type StandIn } from "./stand-in.ts";

export interface LoadOptions {
  /** A script, or "real" for the editor that the config names. Without this or `recording`, it is offline. */
  editor?: EditorScript | "real";
  /** A file that `toolbay call --record` wrote, to answer in the editor's place. */
  recording?: string | URL;
  /** The plugin's `ctx.options`, laid over those in the config. */
  options?: Record<string, unknown>;
  /** Keys to lay over the project's config. */
  config?: { plugins?: Record<string, object>; [key: string]: unknown };
  /** Without it: the nearest folder above the plugin that has a config, else the working directory's project. */
  projectRoot?: string;
  /** More plugins to load, for `ctx.callTool`. */
  alongside?: (string | URL)[];
}

type Call<Outcome> = (tool: string, args?: object, options?: CallOptions) => Promise<Outcome>;

export interface LoadedPlugin {
  /** The whole result, a failed one too. Rejects if the script or recording had no answer for the plugin. */
  call: Call<ToolResult>;
  /** The text of a call that has to succeed. */
  text: Call<string>;
  /** The value of a call that has to succeed. */
  json<Value = unknown>(...call: Parameters<Call<Value>>): Promise<Value>;
  /** The text of a call that has to fail. */
  error: Call<string>;
  /** The tools as a client would see them, without toolbay's own. */
  listTools(): Promise<ToolListing[]>;
  /** What has been asked of the script or recording, in order. */
  readonly editorRequests: EditorRequest[];
  /** For resources, prompts, events and logs. */
  readonly host: Host;
  /** Runs the plugin's cleanup and ends its process. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Builds a plugin and runs it in a process of its own, as `toolbay serve` would. Rejects if it does not load. */
export async function loadPlugin(file: string | URL, options: LoadOptions = {}): Promise<LoadedPlugin> {
  const entry = toPluginPath(file);
  const pluginFiles = [entry, ...(options.alongside ?? []).map(toPluginPath)];
  const standIn = chooseStandIn(options);
  const editorRequests: EditorRequest[] = [];
  // Kept aside, since the plugin may well catch what it is thrown, and the test would then pass.
  const mistakes: unknown[] = [];
  const answer: Answer = async (request, call) => {
    editorRequests.push(request);
    try {
      return await standIn?.answer(request, call);
    } catch (error) {
      if (!(error instanceof ToolbayError)) mistakes.push(error);
      throw error;
    }
  };
  const throwMistake = (): void => {
    if (mistakes.length > 0) throw mistakes.splice(0)[0];
  };

  const host = await createHost({
    projectRoot: options.projectRoot ?? ancestors(dirname(entry)).find(hasConfig),
    watch: false,
    pluginFiles,
    config: configFor(pluginFiles.map(idOfFile), options),
    createEditor: standIn && ((given) => openStandIn({ ...standIn, answer }, given)),
  });
  const close = (): Promise<void> => host.close().then(throwMistake);

  await host.settle();
  const { configError, plugins, problems } = host.status();
  const fault = configError ?? plugins.find(({ error }) => error)?.error ?? problems[0];
  if (fault || mistakes.length > 0) await close();
  if (fault) throw new ToolbayError({ ...fault, message: formatFault(fault) });

  const call: Call<ToolResult> = async (tool, args = {}, callOptions) => {
    const result = await host.callTool(tool, args, callOptions);
    throwMistake();
    return result;
  };
  const expecting =
    (isError: boolean): Call<string> =>
    async (tool, ...rest) => {
      const result = await call(tool, ...rest);
      if (Boolean(result.isError) === isError) return textOf(result);
      const message = `${tool} ${isError ? "was to fail, but gave" : "failed"}: ${textOf(result)}`;
      throw new AssertionError({ message });
    };
  const text = expecting(false);
  return {
    call,
    text,
    json: async (...given) => JSON.parse(await text(...given)),
    error: expecting(true),
    listTools: async () => {
      const ofEditor = new Set(host.editorTools().map(({ listing }) => listing.name));
      const tools = await host.listTools();
      return tools.filter(({ name }) => !name.startsWith(RESERVED_PREFIX) && !ofEditor.has(name));
    },
    editorRequests,
    host,
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** A test names what it runs, so the switches of whoever runs it do not decide its outcome. */
function configFor(ids: string[], { config = {}, options }: LoadOptions): Record<string, unknown> {
  const plugins = ids.map((id, index) => [
    id,
    { enabled: true, ...config.plugins?.[id], ...(index === 0 && options && { options }) },
  ]);
  return { disabledTools: [], disabledGroups: [], ...config, plugins: Object.fromEntries(plugins) };
}

function chooseStandIn({ editor, recording }: LoadOptions): StandIn | undefined {
  if (editor && recording) {
    throw new ToolbayError({ code: "USAGE", message: 'Give loadPlugin "editor" or "recording", not both' });
  }
  if (recording) return fromRecording(toPath(recording));
  if (editor === "real") return undefined;
  return editor ? fromScript(editor) : OFFLINE;
}

function toPath(file: string | URL): string {
  return `${file}`.startsWith("file:") ? fileURLToPath(file) : resolve(`${file}`);
}

function toPluginPath(file: string | URL): string {
  const path = toPath(file);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  throw new ToolbayError({
    code: "NOT_FOUND",
    message: `There is no plugin file at ${path}`,
    hint: 'Name it from the test, as in new URL("./greet.ts", import.meta.url). For a folder, name its index.',
  });
}
