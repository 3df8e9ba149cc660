import assert from "node:assert/strict";
import { test } from "node:test";
import { BridgeSimulator, PipelineSimulator } from "../../src/testing/simulators/index.ts";
import { denoProject } from "../support/deno.ts";
import { plugin, tool } from "../support/project.ts";
import { connect } from "../support/toolbay.ts";

const GRANTS = { none: false, some: ["scene_*"], all: true };

function driver(id) {
  return plugin(
    [
      tool(`${id}_read`, '(_, ctx) => ctx.editor.call("scene_read", {})'),
      tool(`${id}_wipe`, '(_, ctx) => ctx.editor.call("wipe", {})'),
      tool(`${id}_around`, 'async (_, ctx) => textOf(await ctx.callTool("wipe", {}))'),
      tool(`${id}_evaluate`, "(_, ctx) => ctx.editor.evaluate(csharp`return 7;`)"),
      tool(`${id}_list`, "async (_, ctx) => (await ctx.editor.listTools()).map(({ name }) => name)"),
    ].join("\n"),
  );
}

async function startWith(t, Simulator) {
  const ids = Object.keys(GRANTS);
  const project = await denoProject(t, Object.fromEntries(ids.map((id) => [`plugins/${id}.ts`, driver(id)])));
  const settings = ids.map((id) => [id, { permissions: { editor: GRANTS[id], tools: true } }]);
  project.configure({ plugins: Object.fromEntries(settings) });
  const unity = await new Simulator({
    projectPath: project.root,
    statusDir: project.env.UNITY_MCP_STATUS_DIR,
    tools: ["scene_read", "wipe"].map((name) => ({ name, run: () => ({ ran: name }) })),
    evaluate: () => 7,
  }).start();
  project.defer(() => unity.quit());
  return { unity, app: await connect(project) };
}

for (const Simulator of [BridgeSimulator, PipelineSimulator]) {
  test(`the editor grant decides what reaches a ${Simulator.name}`, async (t) => {
    const { unity, app } = await startWith(t, Simulator);
    assert.deepEqual(await app.json("some_list"), ["scene_read"]);
    assert.match(await app.fails("some_wipe"), /PERMISSION_DENIED.*\n.*"editor": \["wipe"\]/);
    assert.match(await app.fails("none_read"), /PERMISSION_DENIED.*\n.*"none": .*"editor": /);
    assert.match(await app.fails("none_list"), /PERMISSION_DENIED/);
    for (const id of ["none", "some"]) {
      assert.match(await app.fails(`${id}_evaluate`), /PERMISSION_DENIED.*\n.*"editor": true/);
      assert.match((await app.call(`${id}_around`)).content[0].text, /PERMISSION_DENIED/);
    }
    assert.deepEqual(unity.executions, []);

    assert.deepEqual(await app.json("some_read"), { ran: "scene_read" });
    assert.deepEqual(await app.json("all_wipe"), { ran: "wipe" });
    assert.equal(await app.ok("all_evaluate"), "7");
  });

  test(`the grant holds before a ${Simulator.name} has listed its tools`, async (t) => {
    const { unity, app } = await startWith(t, Simulator);
    assert.match(await app.fails("some_wipe"), /PERMISSION_DENIED.*\n.*"editor": \["wipe"\]/);
    assert.deepEqual(unity.executions, []);
  });
}
