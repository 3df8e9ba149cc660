import { join } from "node:path";
import { isRecord } from "../../api/schema.ts";
import { parseExactRecord } from "../exact-json.ts";
import { isSameFolder, mayBeRunning, readText, toPid } from "../machine.ts";

export interface Descriptor {
  pid?: number;
  port: number;
  token: string;
  heartbeat: number;
}

/** Unity overwrites the file in place, so "partial" says nothing about the server. */
export function readDescriptor(projectPath: string): Descriptor | "gone" | "partial" {
  const text = readText(join(projectPath, "Library", "Pipeline", ".unity-pipeline-port"));
  if (text === undefined) return "gone";
  const fields = parseExactRecord(text);
  if (!fields) return "partial";
  const pid = toPid(fields.pid);
  // A copy of a project takes along the descriptor of the original's Editor.
  if (!mayBeRunning(pid) || !isSameFolder(fields.projectPath, projectPath)) return "gone";
  const http = [fields.endpoints].flat().find((endpoint) => isRecord(endpoint) && endpoint.type === "http");
  return {
    pid,
    port: Number(fields.port ?? (isRecord(http) ? http.port : 0)),
    token: `${fields.evalToken ?? ""}`,
    heartbeat: Date.parse(`${fields.lastHeartbeat}`),
  };
}
