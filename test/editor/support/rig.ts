import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { ToolbayError } from "../../../src/api/fault.ts";
import { configSchema } from "../../../src/config/schema.ts";
import { createEditor } from "../../../src/editor/index.ts";
import { BridgeSimulator, PipelineSimulator } from "../../../src/testing/simulators/index.ts";
import { McpSimulator } from "./mcp-simulator.ts";

export const UNITY = {
  "bridge 2.1": (options) => new BridgeSimulator({ version: "2.1", ...options }),
  "bridge 2.12": (options) => new BridgeSimulator(options),
  pipeline: (options) => new PipelineSimulator(options),
};

export const FLAVOURS = {
  ...UNITY,
  "mcp by command": (options) => new McpSimulator("stdio", options),
  "mcp by url": (options) => new McpSimulator("http", options),
};

export const echo = {
  name: "echo",
  description: "Gives back its arguments",
  inputSchema: { type: "object", properties: { text: { type: "string" }, n: { type: "integer" } } },
  run: (args) => ({ success: true, data: args }),
};

/** A tool that runs until it is let go. */
export function gate(name = "slow") {
  const events = new EventEmitter();
  const released = once(events, "release");
  return {
    started: once(events, "start"),
    release: () => events.emit("release"),
    tool: {
      name,
      async run() {
        events.emit("start");
        await released;
        return { from: name };
      },
    },
  };
}

/** A call whose deadline passes, or that is cancelled, when the test says so. */
export function controlledCall(deadline = Infinity) {
  const stop = new AbortController();
  const events = new EventEmitter();
  return {
    signal: stop.signal,
    deadline,
    onProgress: (progress) => void events.emit("progress", progress),
    /** Resolves at the next report whose message matches. */
    async reported(pattern = /./) {
      for (;;) {
        const [progress] = await once(events, "progress");
        if (pattern.test(progress.message ?? "-")) return progress;
      }
    },
    expire: () => stop.abort(new ToolbayError({ code: "TIMED_OUT", message: "Too late" })),
    cancel: () => stop.abort(new ToolbayError({ code: "CANCELLED", message: "Cancelled" })),
  };
}

/** A project folder, with the means to start simulators for it and to attach editors to it. */
export function unityProject(t) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolbay-editor-")));
  const projectPath = join(root, "내 게임");
  const statusDir = join(root, "connections");
  mkdirSync(projectPath);
  // The editor's own timers keep no process alive.
  const keepAlive = setInterval(() => {}, 1000);
  const cleanups = [() => clearInterval(keepAlive), () => rmSync(root, { recursive: true, force: true })];
  t.after(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
  });

  return {
    root,
    projectPath,
    statusDir,

    simulate(flavour, options = {}) {
      const simulator = FLAVOURS[flavour]({ projectPath, statusDir, tools: [echo], ...options });
      cleanups.push(() => simulator.quit());
      return simulator.start();
    },

    open(config = {}, projectRoot = projectPath) {
      process.env.UNITY_MCP_STATUS_DIR = statusDir;
      const changes = new EventEmitter();
      const heard = { tools: [], statuses: [], logs: [] };
      const record = (list) => (value) => {
        list.push(value);
        changes.emit("change");
      };
      const editor = createEditor({
        projectRoot,
        config: v.parse(configSchema, { editor: config }).editor,
        log: (level, message) => heard.logs.push(`${level}: ${message}`),
        onTools: record(heard.tools),
        onStatus: record(heard.statuses),
      });
      cleanups.push(() => editor.close());
      const until = async (holds) => {
        while (!holds()) await once(changes, "change");
      };
      return {
        editor,
        heard,
        until,
        reaches: (state) => until(() => editor.status().state === state),
        toolNames: () => heard.tools.at(-1)?.map((tool) => tool.listing.name) ?? [],
        call: (name, args = {}, call = controlledCall()) => editor.call(name, args, call),
        result: (name, args = {}) => editor.callForResult(name, args, controlledCall()),
        evaluate: (body) => editor.evaluate(body.code ?? body, controlledCall()),
      };
    },
  };
}

/** A simulator, and an editor that is attached to it. */
export async function attached(t, flavour, options = {}) {
  const project = unityProject(t);
  const simulator = await project.simulate(flavour, options);
  const opened = project.open(simulator.config);
  await opened.reaches("ready");
  return { ...project, ...opened, simulator, ran: () => simulator.executions.map(({ name }) => name) };
}
