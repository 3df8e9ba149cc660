import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { attached, controlledCall, echo, UNITY } from "./support/rig.ts";

const CALLS = 1000;
const CALLERS = 4;
const SEED = 20_270_102;

const faults = ["before-run", "after-run", "mid-reply", "idle-drop", "reload", "cancel", "deadline"];
const plan = fc.sample(
  fc.oneof(
    { arbitrary: fc.constant("none"), weight: 6 },
    { arbitrary: fc.constantFrom(...faults), weight: 1 },
  ),
  { seed: SEED, numRuns: CALLS, unbiased: true },
);

for (const flavour of [...Object.keys(UNITY), "mcp by url"]) {
  test(`${flavour}: of ${CALLS} calls with drops at random points, none runs twice and all end`, async (t) => {
    const { call, simulator } = await attached(t, flavour, { greetingMs: 1, tools: [echo] });
    let armed: string | undefined;
    simulator.dropAt = (point) => {
      const isDue = point === armed;
      if (isDue) armed = undefined;
      return isDue;
    };
    let reloads = Promise.resolve();

    const outcomes = [];
    async function caller() {
      while (outcomes.length < CALLS) {
        const n = outcomes.push(undefined) - 1;
        const control = controlledCall();
        const outcome = call("echo", { n }, control).then(
          (reply) => reply.data.n,
          (error) => error.code,
        );
        const fault = plan[n];
        if (fault === "cancel") setImmediate(control.cancel);
        else if (fault === "deadline") setTimeout(control.expire, n % 5);
        else if (fault === "idle-drop") simulator.dropConnections();
        else if (fault === "reload")
          reloads = reloads.then(() => simulator.beginReload()).then(() => simulator.start());
        else if (fault !== "none") armed = fault;
        outcomes[n] = await outcome;
      }
    }
    await Promise.all(Array.from({ length: CALLERS }, caller));
    await reloads;

    const runs = simulator.executions.map(({ args }) => args.n);
    assert.equal(new Set(runs).size, runs.length, "a call ran twice");
    for (const [n, outcome] of outcomes.entries()) {
      if (outcome === "OUTCOME_UNKNOWN") continue;
      if (outcome === n) assert.ok(runs.includes(n), `call ${n} was answered without running`);
      else {
        assert.ok(["cancel", "deadline"].includes(plan[n]), `call ${n} failed with ${outcome}`);
        assert.ok(!runs.includes(n), `call ${n} ran, yet was reported as ${outcome}`);
      }
    }
    assert.ok(outcomes.includes("OUTCOME_UNKNOWN") && outcomes.filter(Number.isInteger).length > CALLS / 3);
    assert.deepEqual(simulator.violations, []);
  });
}
