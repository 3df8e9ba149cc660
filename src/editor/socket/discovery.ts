import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import type { Adapter, Endpoint } from "../adapter.ts";
import { isSameFolder, mayBeRunning, readRecord, toPid } from "../machine.ts";

const kind = "unity-socket";
/** Version 2.1 has no PID in the name, and keeps `bridge-status-…` files beside these. */
const CONNECTION_FILE = /^bridge-(?!status-).+\.json$/;

/** Unity's MCP bridge, found through the files that each running Editor writes. */
export function socketAdapter(projectPath: string): Adapter {
  const folder = process.env.UNITY_MCP_STATUS_DIR?.trim() || join(homedir(), ".unity", "mcp", "connections");

  function toEndpoint(file: string): (Endpoint & { created: string })[] {
    const { connection_path: path, project_path, editor_pid, created_date } = readRecord(file);
    if (typeof path !== "string" || !mayBeRunning(toPid(editor_pid))) return [];
    // Before 2.7 the path is that of the Assets folder.
    const parent = `${project_path}`.replace(/[\\/]Assets[\\/]?$/, "");
    if (!isSameFolder(project_path, projectPath) && !isSameFolder(parent, projectPath)) return [];
    return [
      {
        kind,
        key: `${path} ${created_date}`,
        pid: toPid(editor_pid) ?? runningEditorOf(projectPath),
        created: `${created_date}`,
        connect: async (events) => (await import("./link.ts")).connect(path, events),
      },
    ];
  }

  return {
    kind,
    find: () =>
      connectionFiles(folder)
        .flatMap(toEndpoint)
        .sort((a, b) => b.created.localeCompare(a.created)),
  };
}

function connectionFiles(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (CONNECTION_FILE.test(name) ? [join(folder, name)] : []));
  } catch {
    return [];
  }
}

/** The Editor notes its own PID in the project, which makes up for a bridge that does not. */
function runningEditorOf(projectPath: string): number | undefined {
  const pid = toPid(readRecord(join(projectPath, "Library", "EditorInstance.json")).process_id);
  return mayBeRunning(pid) ? pid : undefined;
}
