import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { answering } from "../support/project.ts";
import { start } from "../support/toolbay.ts";
import { descendants, eventually } from "../support/wait.ts";
import { LINUX } from "./support.ts";

/** The processes that run plugins, or wait to. */
const pluginProcesses = (bay) =>
  descendants(bay.pid).filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("main.mjs"));

test("a host at rest lets its spare go, unless someone is editing, and wakes as it was", LINUX, async (t) => {
  const files = { "plugins/a.ts": answering("a", 1), "plugins/b.ts": answering("b", 1) };
  // The edited one first, so that it has been left alone for longer.
  const edited = await start(t, files);
  await edited.ok("a");
  edited.write("plugins/a.ts", answering("a", 2));
  assert.equal(await edited.ok("a"), "2");
  const resting = await start(t, files);
  await resting.ok("a");
  const { pid } = await resting.plugin("a");
  await eventually(() => pluginProcesses(resting).length === 2);

  await eventually(() => pluginProcesses(resting).join() === `${pid}`, 120_000);
  assert.equal(pluginProcesses(edited).length, 3);

  assert.equal(await resting.ok("b"), "1");
  await eventually(() => pluginProcesses(resting).length === 3);
  const taken = [pid, (await resting.plugin("b")).pid];
  const spare = pluginProcesses(resting).find((each) => !taken.includes(each));
  process.kill(spare, "SIGKILL");
  await eventually(async () => {
    await resting.ok("b");
    const pids = pluginProcesses(resting);
    return pids.length === 3 && !pids.includes(spare);
  });
  resting.write("plugins/a.ts", answering("a", 2));
  assert.equal(await resting.ok("a"), "2");
});
