import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EXAMPLES, servedProject } from "./support/served.ts";

const START = "[ScriptCompilation] Requested script compilation because: a script changed";
const OLD = "Assets/Old.cs(1,1): error CS1002: ; expected";
const NEW = String.raw`Assets\문 (2)\Door.cs(12,5): error CS0103: The name 'key' does not exist`;
const FAILED = "*** Tundra build failed (0.4 seconds), 2 items updated";

async function serve(t) {
  const project = servedProject(t, { "config/toolbay.json": { pluginDirs: [EXAMPLES] } });
  return { ...project, ...(await project.serve()) };
}

test("reads the latest compilation's errors with no editor running", async (t) => {
  const { write, json, fails } = await serve(t);
  const errorsIn = async (...lines) => {
    write("Logs/Editor.log", lines.join("\r\n"));
    return (await json("read_compile_errors")).errors;
  };
  assert.match(await fails("read_compile_errors"), /no Editor\.log/);

  const failing = [START, OLD, FAILED, START, NEW, "Assets/A.cs(1,1): warning CS0168: Unused", FAILED, NEW];
  const message = "The name 'key' does not exist";
  const expected = [{ file: "Assets/문 (2)/Door.cs", line: 12, column: 5, code: "CS0103", message }];
  assert.deepEqual(await errorsIn(...failing), expected);
  assert.deepEqual(await errorsIn(...failing, START), expected);
  assert.deepEqual(await errorsIn(...failing, START, "*** Tundra build success (1.2 seconds)"), []);
});

test("takes the shared log only if it is this project's", {
  skip: process.platform !== "linux",
}, async (t) => {
  const { home, root, json, fails } = await serve(t);
  const folder = join(home, ".config", "unity3d");
  mkdirSync(folder, { recursive: true });
  const logFor = (project) =>
    writeFileSync(join(folder, "Editor.log"), `Successfully changed project path to: ${project}\n${OLD}\n`);
  logFor(home);
  assert.match(await fails("read_compile_errors"), /no Editor\.log of this project/);
  logFor(root);
  assert.equal((await json("read_compile_errors")).count, 1);
});
