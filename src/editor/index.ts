import { resolve } from "node:path";
import { ToolbayError } from "../api/fault.ts";
import type { Editor, EditorOptions } from "./editor.ts";

export function createEditor({ projectRoot, config }: EditorOptions): Editor {
  const message = "No editor adapter is built yet";
  const fail = (): Promise<never> => Promise.reject(new ToolbayError({ code: "EDITOR_OFFLINE", message }));
  return {
    call: fail,
    callForResult: fail,
    evaluate: fail,
    attach: async () => {},
    status: () => ({ state: "offline", projectPath: resolve(projectRoot, config.projectPath) }),
    close: async () => {},
  };
}

export function requestReconnect(_projectRoot: string): void {}
