import { isDeepStrictEqual } from "node:util";
import type { EditorStatus } from "../api/editor.ts";
import { ToolbayError } from "../api/fault.ts";
import { resolvePath } from "../config/paths.ts";
import { chooseAdapters } from "./adapters.ts";
import { findTool } from "./catalogue.ts";
import { evaluate } from "./csharp/evaluate.ts";
import { type Command, Dispatcher } from "./dispatcher.ts";
import type { Editor, EditorOptions, EditorTool } from "./editor.ts";
import { restoreIds } from "./exact-json.ts";
import { refused } from "./obstacles.ts";
import { watchForReconnect } from "./reconnect.ts";
import { toResult, toValue } from "./replies.ts";
import { loadCheck, requireFit } from "./schema-check.ts";
import { Supervisor } from "./supervisor.ts";

/** How long `attach` waits for an editor that is there but slow. An MCP server may have to start first. */
const ATTACH_MS = { unity: 2000, mcp: 10_000 };

/** Starts looking for the project's editor in the background, and keeps at it until closed. */
export function createEditor(options: EditorOptions): Editor {
  const { projectRoot, config } = options;
  const projectPath = resolvePath(projectRoot, config.projectPath);
  const supervisor = new Supervisor({
    ...chooseAdapters(options, projectPath),
    refusal: options.wasRefused
      ? refused("that was before the editor settings changed", "Allow it in the editor.")
      : undefined,
    watchForReconnect: () => watchForReconnect(projectRoot),
    onChange: announce,
  });
  const dispatcher = new Dispatcher(supervisor);
  let lastStatus = status();
  let lastTools: EditorTool[] = [];

  function status(): EditorStatus {
    const { obstacle, endpoint } = supervisor;
    return {
      state: obstacle?.state ?? "ready",
      ...(endpoint && obstacle?.state !== "offline" && { kind: endpoint.kind }),
      projectPath,
      ...(obstacle && { detail: `${obstacle.fault.message.replace(/\.$/, "")}. ${obstacle.fault.hint}` }),
    };
  }

  function announce(): void {
    const current = status();
    const isGone = current.state === "offline" || current.state === "unsupported";
    const tools =
      supervisor.attached?.catalogue.map(({ remote, ...tool }) => tool) ?? (isGone ? [] : lastTools);
    if (!isDeepStrictEqual(tools, lastTools)) {
      lastTools = tools;
      options.onTools(tools);
    }
    if (isDeepStrictEqual(current, lastStatus)) return;
    lastStatus = current;
    const level = current.state === "refused" ? "warn" : "debug";
    options.log(level, current.detail ?? `Attached by ${current.kind}`, { type: "editor" });
    options.onStatus(current);
  }

  function attach(): Promise<void> {
    if (supervisor.attached || supervisor.obstacle?.state === "blocked") return Promise.resolve();
    return new Promise((done) => {
      const timer = setTimeout(done, config.kind === "mcp" ? ATTACH_MS.mcp : ATTACH_MS.unity);
      void supervisor.search().finally(() => done(void clearTimeout(timer)));
    });
  }

  return {
    async call(name, args, call) {
      const command = call.checksArguments ? await checkedCommand(name, args) : toolCommand(name, args);
      const { reply } = await dispatcher.run(command, call);
      return toValue(name, reply);
    },
    async callForResult(name, args, call) {
      const { reply, tool } = await dispatcher.run(await checkedCommand(name, args), call);
      return toResult(name, reply, tool.listing.outputSchema);
    },
    evaluate: (code, call) => evaluate(code, call, dispatcher, options.log),
    attach,
    status,
    close() {
      dispatcher.close();
      return supervisor.close();
    },
  };
}

function toolCommand(name: string, args: Record<string, unknown>): Command {
  return {
    name,
    choose: (catalogue) => findTool(catalogue, name),
    args: () => args,
    unlisted: () =>
      new ToolbayError({
        code: "NOT_FOUND",
        message: `The editor does not list a tool named "${name}"`,
        hint: "Check the name with ctx.editor.listTools(). If the tool is switched off, enable it in the editor.",
      }),
  };
}

/** A client's call is held to the schema. A plugin's is not: some of Unity's tools take more than they list. */
async function checkedCommand(name: string, args: Record<string, unknown>): Promise<Command> {
  const check = await loadCheck();
  return {
    ...toolCommand(name, args),
    args({ listing, remote }) {
      if (remote.isUnchecked) requireFit(check, listing, restoreIds(args, remote.inputSchema));
      return args;
    },
  };
}
