import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { packagePath } from "../config/package-path.ts";

/** A step of the build. Serves plugins with no cache and then with one, and keeps what this Node compiled on the way. */
export function recordStart(node: string): void {
  const project = mkdtempSync(join(tmpdir(), "toolbay-build-"));
  for (const file of ["plugins/greet.ts", "plugins/find-todos.ts"])
    cpSync(packagePath(file), join(project, file));
  const clientInfo = { name: "build", version: "1" };
  const input = [
    { method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
    { method: "tools/list" },
    { method: "tools/call", params: { name: "greet" } },
  ]
    .map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`)
    .join("");
  const env = { ...process.env, TOOLBAY_RECORD_START: "1", UNITY_MCP_STATUS_DIR: project };
  for (let run = 0; run < 2; run++) {
    execFileSync(node, [packagePath("dist/cli.js"), "serve", "--project", project], {
      input,
      env,
      stdio: "pipe",
    });
  }
  rmSync(project, { recursive: true });
}
