import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { makeProject, plugin, tool } from "../support/project.ts";
import { textOf } from "../support/toolbay.ts";
import { descendants, eventually } from "../support/wait.ts";
import { handlesOf, keepRunning, LINUX, mib, saveByRename, size, startShared } from "./support.ts";

const RELOADS = size({ short: 250, full: 2000 });
const BASELINE = 100;
/** From each client, ahead of the reloads. V8 keeps what it compiles in the heap, and by then has done the call path. */
const FIRST_CALLS = 4000;

/** Every other version has a setup that listens to the registry. Each leaves a timer behind, and logs. */
const hot = (n, helper) =>
  plugin(`import { padding } from "./${helper}/padding.ts";
    setInterval(() => {}, 1000);
    ${tool("hot", `async (_, ctx) => { ctx.log.debug(padding.length); await ctx.state.set("n", ${n}); return ${n}; }`)}
    ${tool(`only_${n}`, "() => 0")}
    ${n % 2 ? "" : "export default definePlugin({ setup(ctx) { ctx.registry.onToolsChanged(() => {}); } });"}`);

test(`${RELOADS} reloads under load fail no call, and leave nothing behind`, LINUX, async (t) => {
  const project = makeProject(t, {
    "plugins/steady.ts": plugin(tool("steady", "() => 1") + tool("huge", '() => "x".repeat(2 ** 23)')),
  });
  let saved = 0;
  /** Each 25th save moves the plugin to a new id, and its helper to a new folder. */
  function save(n) {
    const [era, lastEra] = [Math.ceil(n / 25), Math.ceil(saved / 25)];
    const file = `plugins/hot${era}.ts`;
    if (era !== lastEra) {
      project.write(`plugins/_lib${era}/padding.ts`, `export const padding = "${"x".repeat(20_000)}";`);
      if (lastEra > 0) project.rename(`plugins/hot${lastEra}.ts`, file);
    }
    if (n % 3 === 0) saveByRename(project, file, hot(n, `_lib${era}`));
    else project.write(file, hot(n, `_lib${era}`));
    if (era !== lastEra && lastEra > 0) project.remove(`plugins/_lib${lastEra}`);
    saved = n;
  }
  save(1);
  const { child, clients, measure } = await startShared(project);
  const ok = async (client, name) => {
    const result = await client.callTool({ name });
    assert.ok(!result.isError, textOf(result));
    return textOf(result);
  };
  const fresh = async (client) => {
    const least = saved;
    const answer = await ok(client, "hot");
    assert.ok(Number(answer) >= least, `After save ${least}, a call gave ${answer}`);
  };

  let calls = 0;
  async function reloadUpTo(last) {
    const load = keepRunning(
      clients.flatMap((client) => [() => fresh(client), () => ok(client, "steady")]),
      10,
    );
    try {
      while (saved < last) {
        save(saved + 1);
        await fresh(clients[0]);
        if (saved % Math.floor(RELOADS / 25) === 0) await ok(clients[0], "huge");
        load.check();
      }
    } finally {
      calls += await load.stop();
    }
  }
  const count = () => ({ processes: descendants(child.pid).length, ...handlesOf(child.pid) });
  /** Once the old versions have ended, and the clients have let their idle connections go. */
  const atRest = () =>
    eventually(async () => {
      const before = count();
      await delay(1000);
      return isDeepStrictEqual(before, count()) && before;
    });

  const weigh = async () => ({
    ...(await atRest()),
    heap: await measure("heap"),
    data: await measure("data"),
  });

  await Promise.all(
    clients.map(async (client) => {
      for (let n = 0; n < FIRST_CALLS; n++) await ok(client, "steady");
    }),
  );
  await reloadUpTo(BASELINE);
  const early = await weigh();
  await reloadUpTo(RELOADS);
  const late = await weigh();

  const files = (folder) => readdirSync(project.path(`.toolbay/${folder}`)).length;
  const { logs } = JSON.parse(await ok(clients[0], "toolbay_status"));
  t.diagnostic(`${calls} calls ran meanwhile`);
  for (const part of ["heap", "data"])
    t.diagnostic(`${part}: ${mib(early[part])} at ${BASELINE}, ${mib(late[part])} at ${RELOADS}`);
  for (const what of ["processes", "descriptors", "watches"])
    t.diagnostic(`${what}: ${early[what]}, then ${late[what]}`);
  t.diagnostic(
    `${files("cache")} files in the cache, ${files("results")} spilled results, ${logs.length} log lines shown`,
  );
  // The whole heap may also shed start-up code, which would hide a leak of that size.
  for (const part of ["heap", "data"])
    assert.ok(late[part] <= early[part] * 1.1, `The ${part} grew by over 10%`);
  for (const what of ["processes", "descriptors", "watches"])
    assert.ok(late[what] <= early[what], `More ${what}`);
  assert.deepEqual([files("cache"), files("results"), logs.length], [2, 20, 40]);
  assert.deepEqual(readdirSync(project.path(".toolbay")).sort(), [".gitignore", "cache", "results"]);
});
