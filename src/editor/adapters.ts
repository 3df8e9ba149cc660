import type { Adapter, Obstacle } from "./adapter.ts";
import type { EditorOptions } from "./editor.ts";
import { offline } from "./obstacles.ts";
import { pipelineAdapter } from "./pipeline/discovery.ts";
import { socketAdapter } from "./socket/discovery.ts";

/** A program that keeps failing is, in the end, started only this often. */
const RESTART_PAUSE_MS = 30_000;

/** The adapters that the config's `kind` stands for, best first, and what to say if they find no editor. */
export function chooseAdapters(
  options: EditorOptions,
  projectPath: string,
): { adapters: Adapter[]; nothingFound: Obstacle } {
  const noUnity = (bridge: string): Obstacle =>
    offline(
      `No Unity Editor is running for ${projectPath}`,
      `Open that project in Unity, and start ${bridge}. If the project is elsewhere, set editor.projectPath.`,
    );
  const pipeline = "the Pipeline server (com.unity.pipeline 1.0 or later)";
  const socket = "the MCP bridge (Project Settings > AI > Unity MCP Server)";

  switch (options.config.kind) {
    case "auto":
      return {
        adapters: [pipelineAdapter(projectPath), socketAdapter(projectPath)],
        nothingFound: noUnity(`${pipeline} or ${socket}`),
      };
    case "unity-pipeline":
      return { adapters: [pipelineAdapter(projectPath)], nothingFound: noUnity(pipeline) };
    case "unity-socket":
      return { adapters: [socketAdapter(projectPath)], nothingFound: noUnity(socket) };
    case "mcp":
      return {
        adapters: [mcpAdapter(options)],
        nothingFound: offline(
          "The editor's MCP server is not running",
          "Start it, or check the editor settings.",
        ),
      };
    case "none":
      return {
        adapters: [],
        nothingFound: offline(
          'The editor is switched off: editor.kind is "none"',
          'Set it to "auto" in config/toolbay.json.',
        ),
      };
  }
}

function mcpAdapter(options: EditorOptions): Adapter {
  const kind = "mcp";
  return {
    kind,
    find: () => [
      {
        kind,
        key: kind,
        idlePauseMs: options.config.command === undefined ? undefined : RESTART_PAUSE_MS,
        connect: async (events) => (await import("./mcp/link.ts")).connect(options, events),
      },
    ],
  };
}
