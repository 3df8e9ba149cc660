import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

test("finds the comments in files that git does not ignore", async (t) => {
  const projectRoot = mkdtempSync(join(tmpdir(), "find-todos-"));
  execFileSync("git", ["init", "--quiet"], { cwd: projectRoot });
  writeFileSync(join(projectRoot, ".gitignore"), "Ignored.cs\n");
  writeFileSync(join(projectRoot, "Ignored.cs"), "// TODO unseen\n");
  writeFileSync(join(projectRoot, "Door.cs"), "class Door {\n  // TODO lock\n  // FIXME creak\n}\n");
  const plugin = await loadPlugin(new URL("./find-todos.ts", import.meta.url), { projectRoot });
  t.after(() => plugin.close().then(() => rmSync(projectRoot, { recursive: true })));

  assert.deepEqual(await plugin.json("find_todos", { limit: 1 }), {
    total: 2,
    todos: [{ file: "Door.cs", line: 2, text: "// TODO lock" }],
  });
});
