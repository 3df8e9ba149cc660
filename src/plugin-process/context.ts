import { format } from "node:util";
import { asResult, toJson } from "../api/content.ts";
import type { Elicited, Logger, LogLevel, SetupContext, ToolContext } from "../api/context.ts";
import type { EditorApi } from "../api/editor.ts";
import { clip } from "../api/fault.ts";
import type { Channel } from "./channel.ts";
import { type HostMethods, MAX_LOG_LENGTH, type ProcessMethods } from "./messages.ts";
import { conform, isStandardSchema, shapeOf } from "./shape.ts";

const MAX_PROGRESS_PER_SECOND = 100;

export type HostLink = Channel<ProcessMethods, HostMethods>;

/** What every context of one plugin shares. */
export interface Surroundings {
  host: HostLink;
  /** Sends the host what has been registered since it last heard. */
  publish(): void;
  options: Record<string, unknown>;
  projectRoot: string;
}

type SharedContext = Omit<SetupContext, "registry">;

/** Adds what both kinds of context have. `signal` is a getter because most calls never need one made. */
export function createContext<Extras extends object>(
  { host, publish, options, projectRoot }: Surroundings,
  controller: AbortController,
  callId: number | undefined,
  extras: Extras,
): SharedContext & Extras {
  const logAt =
    (level: LogLevel): Logger[LogLevel] =>
    (...parts) =>
      host.notify("log", { callId, level, message: clip(format(...parts), MAX_LOG_LENGTH) });
  // An aborted call starts nothing new. Cleanup may, although its signal has aborted.
  const act: HostLink["request"] = async (method, params) => {
    if (callId !== undefined) controller.signal.throwIfAborted();
    publish();
    return await host.request(method, params);
  };
  const editor = {
    call: (name: string, args: Record<string, unknown> = {}) => act("editorCall", { callId, name, args }),
    evaluate: (body) => act("editorEvaluate", { callId, code: typeof body === "string" ? body : body.code }),
    listTools: () => host.request("editorTools", null),
    status: () => host.request("editorStatus", null),
  } as EditorApi;
  const shared: SharedContext = {
    get signal() {
      return controller.signal;
    },
    options,
    projectRoot,
    editor,
    log: { debug: logAt("debug"), info: logAt("info"), warn: logAt("warn"), error: logAt("error") },
    state: {
      async get(key) {
        const json = await host.request("getState", { key });
        return json === undefined ? undefined : JSON.parse(json);
      },
      async set(key, value) {
        await host.request("setState", { key, json: value === undefined ? value : toJson(value) });
      },
      delete: (key) => host.request("setState", { key }),
    },
    callTool: async (name, args) => asResult(await act("callTool", { callId, name, args })),
    resourceChanged: (uri) => host.notify("resourceChanged", { uri }),
  };
  return Object.assign(shared, extras);
}

export function createToolContext(
  around: Surroundings,
  controller: AbortController,
  callId: number,
): ToolContext {
  const { host } = around;
  let second = 0;
  let reports = 0;
  return createContext<Omit<ToolContext, keyof SharedContext>>(around, controller, callId, {
    progress(progress, total, text) {
      if (Math.abs(Date.now() - second) >= 1000) [second, reports] = [Date.now(), 0];
      if (++reports > MAX_PROGRESS_PER_SECOND) return;
      host.notify("progress", { callId, progress, total, message: text && clip(`${text}`, MAX_LOG_LENGTH) });
    },
    async elicit(message, schema) {
      const shape = isStandardSchema(schema)
        ? shapeOf("input", schema, undefined)
        : shapeOf("input", undefined, schema);
      const answer = await host.request("elicit", { callId, message, schema: shape.jsonSchema });
      if (answer.action !== "accept") return { action: answer.action };
      const content = await conform(shape.check, answer.content ?? {}, () => ({
        code: "INVALID_ARGUMENTS",
        message: "The user's answer does not fit the form",
      }));
      return { action: "accept", content } as Elicited<never>;
    },
  });
}
