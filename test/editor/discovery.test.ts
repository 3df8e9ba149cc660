import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attached, controlledCall, UNITY, unityProject } from "./support/rig.ts";

test("passes over stale, half-written and foreign files", async (t) => {
  const project = unityProject(t);
  await (await project.simulate("bridge 2.12")).crash();
  await project.simulate("bridge 2.12");
  const unheard = {
    connection_path: join(project.root, "gone.sock"),
    project_path: project.projectPath,
    editor_pid: process.pid,
    created_date: "2999-01-01T00:00:00.0000000Z",
  };
  const files = { reused: JSON.stringify(unheard), half: '{"connection_pa', empty: "", odd: "[null]" };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(project.statusDir, `bridge-${name}.json`), text);
  }
  assert.equal((await project.open().call("echo")).success, true);
});

for (const flavour of Object.keys(UNITY)) {
  test(`${flavour}: finds a Unity project in a subfolder, through a link`, async (t) => {
    const project = unityProject(t);
    await project.simulate(flavour);
    symlinkSync(project.projectPath, join(project.root, "game"), "junction");
    const { editor, reaches } = project.open({ projectPath: "game" }, project.root);
    await reaches("ready");
    const kind = flavour === "pipeline" ? "unity-pipeline" : "unity-socket";
    assert.deepEqual(editor.status(), { state: "ready", kind, projectPath: join(project.root, "game") });
  });
}

test("auto prefers Pipeline, and an explicit kind overrules it", async (t) => {
  const project = unityProject(t);
  const [bridge, pipeline] = [await project.simulate("bridge 2.12"), await project.simulate("pipeline")];
  await project.open().call("echo");
  assert.deepEqual([bridge.connections, pipeline.executions.length], [0, 1]);
  await project.open({ kind: "unity-socket" }).call("echo");
  assert.deepEqual([bridge.executions.length, pipeline.executions.length], [1, 1]);
});

test("auto moves to a Pipeline that starts later, and waits for it through a reload", async (t) => {
  const { simulate, until, editor, call, ran } = await attached(t, "bridge 2.12");
  const pipeline = await simulate("pipeline");
  await until(() => editor.status().kind === "unity-pipeline");
  await pipeline.beginReload();
  const watched = controlledCall();
  const waiting = call("echo", {}, watched);
  await watched.reported(/reloading/);
  await pipeline.start();
  await waiting;
  assert.deepEqual([ran(), pipeline.executions.length], [[], 1]);
});

test("auto takes the socket if Pipeline is too old", async (t) => {
  const project = unityProject(t);
  await project.simulate("pipeline", { version: "0.0.1" });
  const bridge = await project.simulate("bridge 2.12");
  await project.open().call("echo");
  assert.equal(bridge.executions.length, 1);
});

test('kind "none" reaches no editor, and says why', async (t) => {
  const project = unityProject(t);
  const pipeline = await project.simulate("pipeline");
  const { call, editor } = project.open({ kind: "none" });
  await editor.attach();
  await assert.rejects(call("echo"), { code: "EDITOR_OFFLINE", message: /editor\.kind is "none"/ });
  assert.equal(pipeline.connections, 0);
});
