import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { packagePath } from "../config/package-path.ts";

const clientInfo = { name: "build", version: "1" };
const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": clientInfo,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** How a client of each protocol generation begins. */
const REQUESTS = [
  { method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
  { method: "tools/list" },
  { method: "tools/call", params: { name: "greet" } },
  { method: "server/discover", params: { _meta } },
  { method: "tools/list", params: { _meta } },
];

/** A step of the build. Serves with no cache and then with one, and keeps what this Node compiled on the way. */
export function recordStart(node: string): void {
  const project = mkdtempSync(join(tmpdir(), "toolbay-build-"));
  // Two, so that they are built and read as a batch.
  for (const file of ["plugins/greet.ts", "plugins/find-todos.ts"])
    cpSync(packagePath(file), join(project, file));
  const lines = REQUESTS.map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);
  const env = { ...process.env, TOOLBAY_RECORD_START: "1", UNITY_MCP_STATUS_DIR: project };
  const args = [packagePath("dist/cli.js"), "serve", "--project", project];
  for (let run = 0; run < 2; run++) execFileSync(node, args, { input: lines.join(""), env, stdio: "pipe" });
  rmSync(project, { recursive: true });
}
