import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import process from "node:process";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { BridgeSimulator } from "../../src/testing/simulators/index.ts";
import { makeProject, plugin, tool } from "../support/project.ts";
import { textOf } from "../support/toolbay.ts";
import { eventually, gone } from "../support/wait.ts";
import { ABSENT, BREAKAGES, holdsPort, Model, WAYS_TO_SAVE } from "./model.ts";
import { checkCall, checkList, ROUTES, replay, versionOf } from "./oracle.ts";
import { keepRunning, LINUX, SEED, seeded, size, startShared } from "./support.ts";

const STEPS = size({ short: 120, full: 1000 });
const SLOTS = 5;

const WITNESS = plugin(`const heard = [];
  export default definePlugin({ setup(ctx) { ctx.registry.onToolsChanged((event) => heard.push(event)); } });
  ${tool("events", "() => heard.splice(0)")}
  ${tool("relay", "({ name, args }, ctx) => ctx.callTool(name, args)", "input: v.object({ name: v.string(), args: v.any() })")}
  ${tool("poke", '(args, ctx) => ctx.editor.call("mark", args)', "input: v.object({ n: v.number() })")}`);

async function isFree(port) {
  const server = createServer().listen(port, "127.0.0.1");
  return await once(server, "listening").then(
    () => once(server.close(), "close"),
    () => false,
  );
}

/** Below the range that the system gives to outgoing connections, one of which could take a port between holders. */
async function freePorts(count) {
  const ports = [];
  for (let port = 20_000 + (process.pid % 1000) * 10; ports.length < count; port++)
    if (await isFree(port)) ports.push(port);
  return ports;
}

async function startEditor(project, projectPath) {
  const tools = [{ name: "mark", run: (args) => ({ success: true, data: args }) }];
  const editor = new BridgeSimulator({ projectPath, statusDir: project.env.UNITY_MCP_STATUS_DIR, tools });
  project.defer(() => editor.quit());
  return await editor.start();
}

test(`the seven promises hold through ${STEPS} random changes (seed ${SEED})`, LINUX, async (t) => {
  const project = makeProject(t, { "plugins/witness.ts": WITNESS, journal: "" });
  const model = new Model(project, await freePorts(SLOTS));
  const editor = await startEditor(project, project.root);
  const otherEditor = await startEditor(project, `${project.root}-other`);
  const { clients, log } = await startShared(project);
  const random = seeded("steps");
  const call = async (name, args) => (await clients[0].callTool({ name, arguments: args })).content[0].text;

  await eventually(async () => (await checkList(model, clients[0])).includes("mark"));
  await call("events");
  const names = new Set(await checkList(model, clients[0]));

  /** With no change under way, every plugin is as the model says, and so are its port and the events. */
  async function settle() {
    const listed = await checkList(model, clients[1]);
    replay(names, JSON.parse(await call("events")));
    // The editor's tools come and go in their own time.
    const ours = (all) => [...all].filter((name) => /^p\d_/.test(name)).sort();
    assert.deepEqual(ours(names), ours(listed));
    for (const slot of model.slots) {
      const answer = await checkCall(model, clients[0], slot, "first");
      slot.held = new Set([answer]);
      if (answer !== ABSENT && holdsPort(versionOf(answer)))
        assert.equal(await text(connect(slot.port, "127.0.0.1")), `${versionOf(answer)}`);
      else assert.ok(await isFree(slot.port), `Contained: ${slot.name} still holds its port`);
    }
    model.record();
  }

  const ways = Object.keys(WAYS_TO_SAVE);
  const save = (slot, breakage, way = random.pick(ways)) =>
    model.save(slot, { usesHelper: random.oneIn(2), breakage }, way);
  const reconfigure = (change) => (slot) => {
    Object.assign(slot, change(slot));
    model.configure();
  };
  const switchTo = (isEnabled) => reconfigure(() => ({ isEnabled }));
  // A step makes what it needs, since one that found nothing to act on would test nothing.
  const withFile = (step) => (slot) => {
    if (!slot.file) save(slot);
    return step(slot);
  };
  const fail = (how) => async (slot) => {
    await settle();
    if (slot.held.has(ABSENT)) {
      save(slot);
      switchTo(true)(slot);
      await settle();
    }
    slot.mayCrash = how !== "wait";
    model.record();
    assert.match(await call(`${slot.name}_fail`, { how }), /^(TIMED_OUT|PLUGIN_CRASHED)/);
    // A stuck process has gone once a call is answered again.
    await eventually(() => checkCall(model, clients[0], slot, "first"));
    slot.mayCrash = false;
    model.record();
  };
  const pokes = [];
  const runsOf = (n) => editor.executions.filter(({ args }) => args.n === n).length;
  const drops = seeded("drops");
  /** Cuts the next command at that point, and from then on one in five. */
  const drop = (at) => async () => {
    let cut;
    editor.dropAt = (point) => {
      if (point !== at) return false;
      if (cut !== undefined) return drops.oneIn(5);
      cut = pokes.length;
      return true;
    };
    const result = await eventually(() => load.check() ?? pokes[cut]);
    assert.match(textOf(result), /^OUTCOME_UNKNOWN/, `A drop ${at} gave ${textOf(result)}`);
    assert.equal(runsOf(cut), at === "before-run" ? 0 : 1);
  };
  const each = (name, kinds, weight, step) =>
    Object.fromEntries(kinds.map((kind) => [`${name} (${kind})`, [weight, step(kind)]]));
  const steps = {
    ...each("save", ways, 4, (way) => withFile((slot) => save(slot, undefined, way))),
    ...each("broken save", Object.keys(BREAKAGES), 1, (breakage) => (slot) => save(slot, breakage)),
    rename: [3, withFile((slot) => model.rename(slot))],
    delete: [2, withFile((slot) => model.remove(slot))],
    "helper edit": [2, () => model.editHelper()],
    "switch on": [2, switchTo(true)],
    "switch off": [2, switchTo(false)],
    "tool switch": [1, reconfigure(({ hidesSecond }) => ({ hidesSecond: !hidesSecond }))],
    option: [2, reconfigure(() => ({ option: model.tick() }))],
    "broken config": [
      1,
      async () => {
        for (const isBroken of [true, false]) {
          await settle();
          model.isConfigBroken = isBroken;
          model.configure();
        }
      },
    ],
    ...each("failure", ["exit", "uncaught", "loop", "wait"], 1, fail),
    ...each("editor drop", ["before-run", "after-run", "mid-reply"], 1, drop),
    "editor reload": [
      1,
      () =>
        editor
          .beginReload()
          .then(() => delay(random.below(200)))
          .then(() => editor.start()),
    ],
  };
  const deck = random.deal(Object.entries(steps).flatMap(([name, [weight]]) => Array(weight).fill(name)));

  const callers = clients.flatMap((client, index) => {
    const { below, pick, oneIn } = seeded(`client ${index}`);
    const callOne = () =>
      checkCall(
        model,
        client,
        pick(model.slots),
        pick(["first", "second"]),
        pick(Object.values(ROUTES)),
        oneIn(5) ? below(150) : 0,
      );
    return [callOne, () => (oneIn(3) ? checkList(model, client) : callOne())];
  });
  const poke = async () =>
    pokes.push(await clients[1].callTool({ name: "poke", arguments: { n: pokes.length } }));
  const load = keepRunning([...callers, poke], 15);

  const taken = [];
  try {
    while (taken.length < STEPS) {
      const [name, slot] = [deck.next().value, random.pick(model.slots)];
      taken.push(`${name} ${slot.name}`);
      await steps[name][1](slot);
      if (random.oneIn(3)) await checkCall(model, clients[0], slot, "first");
      // Some changes land in the middle of the reload that the last one began.
      await (random.oneIn(3) ? settle() : delay(random.below(40)));
      load.check();
    }
    await settle();
  } catch (error) {
    t.diagnostic(
      `Step ${taken.length}, after: ${taken.slice(-10).join(", ")}\n${log.items.slice(-40).join("\n")}`,
    );
    throw error;
  } finally {
    t.diagnostic(`${await load.stop()} requests ran meanwhile`);
  }

  const untaken = Object.keys(steps).filter((name) => !taken.some((step) => step.startsWith(`${name} p`)));
  assert.deepEqual(untaken, [], "Every kind of step has to occur");

  for (const slot of model.slots) if (slot.file) model.remove(slot);
  await settle();
  await eventually(async () => {
    replay(names, JSON.parse(await call("events")));
    return `${[...names].sort()}` === `${await checkList(model, clients[0])}`;
  });
  const journal = project
    .read("journal")
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number));
  assert.deepEqual(
    journal.filter(([version]) => model.forbidden.has(version)),
    [],
    "Off means off",
  );
  await gone(...journal.map(([, pid]) => pid));

  for (const [n, result] of pokes.entries()) {
    const runs = runsOf(n);
    const allowed = !result.isError ? [1] : textOf(result).startsWith("OUTCOME_UNKNOWN") ? [0, 1] : [0];
    assert.ok(allowed.includes(runs), `At most once: ran ${runs} times, and gave ${textOf(result)}`);
  }
  assert.deepEqual([otherEditor.executions, editor.violations], [[], []]);
  const cut = pokes.filter(({ isError }) => isError).length;
  assert.ok(cut < pokes.length, "No editor command got through");
  t.diagnostic(
    `${pokes.length} editor commands, ${cut} of them cut off, on ${editor.connections} connections`,
  );
  t.diagnostic(
    `${model.forbidden.size} versions existed only while disabled; ${journal.length} loads and children ended`,
  );
});
