import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

test("reads the project's log while the editor is offline", async (t) => {
  const projectRoot = mkdtempSync(join(tmpdir(), "compile-errors-"));
  mkdirSync(join(projectRoot, "Logs"));
  writeFileSync(join(projectRoot, "Logs", "Editor.log"), "Assets/Door.cs(12,5): error CS1002: ; expected\n");
  const plugin = await loadPlugin(new URL("./read-compile-errors.ts", import.meta.url), { projectRoot });
  t.after(() => plugin.close().then(() => rmSync(projectRoot, { recursive: true })));

  const { errors } = await plugin.json<{ errors: object[] }>("read_compile_errors", {
    logFile: "Logs/Editor.log",
  });
  assert.deepEqual(errors, [
    { file: "Assets/Door.cs", line: 12, column: 5, code: "CS1002", message: "; expected" },
  ]);
});
