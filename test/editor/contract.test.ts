import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { attached, controlledCall, echo, FLAVOURS, gate, UNITY, unityProject } from "./support/rig.ts";

const TEXT = 'a "quote", a \\, {0}, a\nline, \u2028, 한국어 and 😀';

for (const flavour of Object.keys(FLAVOURS)) {
  describe(flavour, () => {
    test("lists the editor's tools and calls them", async (t) => {
      const { call, result, heard, simulator } = await attached(t, flavour);
      const { listing, groups } = heard.tools.at(-1).find((tool) => tool.editorName === "echo");
      assert.equal(listing.description, echo.description);
      assert.deepEqual(listing.inputSchema.properties, echo.inputSchema.properties);
      assert.ok(groups.includes("editor"));

      assert.deepEqual(await call("echo", { text: TEXT }), { success: true, data: { text: TEXT } });
      const { content } = await result("echo", { n: 1 });
      assert.deepEqual(content, [{ type: "text", text: '{"success":true,"data":{"n":1}}' }]);
      assert.deepEqual(simulator.violations, []);
    });

    test("gives each of many large calls its own answer", async (t) => {
      const { call, simulator } = await attached(t, flavour);
      const texts = Array.from({ length: 30 }, (_, index) => `${index}한`.repeat(3000));
      const answers = await Promise.all(texts.map((text) => call("echo", { text })));
      assert.deepEqual(
        answers.map((answer) => answer.data.text),
        texts,
      );
      assert.deepEqual(simulator.violations, []);
    });

    test("reports a failure, whether thrown or wrapped in a success", async (t) => {
      const tools = [
        { name: "throws", run: () => Promise.reject(new Error("No such scene")) },
        { name: "wraps", run: () => ({ success: false, code: "No such asset", error: "No such asset" }) },
      ];
      const { call } = await attached(t, flavour, { tools });
      await assert.rejects(call("throws"), { code: "EDITOR_CALL_FAILED", message: /No such scene/ });
      await assert.rejects(call("wraps"), {
        code: "EDITOR_CALL_FAILED",
        message: '"wraps" failed: No such asset',
      });
    });

    test("refuses a tool that is not listed, and finds one that is new", async (t) => {
      const { call, simulator, ran } = await attached(t, flavour);
      await assert.rejects(call("later"), { code: "NOT_FOUND" });
      simulator.tools = [...simulator.tools, { name: "later", run: () => ({ n: 7 }) }];
      assert.deepEqual(await call("later"), { n: 7 });
      assert.deepEqual(ran(), ["later"]);
    });

    test("notices a change of tools without being told", async (t) => {
      const { simulator, until, toolNames } = await attached(t, flavour);
      simulator.tools = [{ name: "other", run: () => 1 }];
      await until(() => `${toolNames()}` === "other");
    });

    test("keeps a 64-bit id in a result exact", async (t) => {
      const tools = [{ name: "find", run: () => ({ id: -9007199254740993n, small: 12, real: 0.1 + 0.2 }) }];
      const { call } = await attached(t, flavour, { tools });
      assert.deepEqual(await call("find"), { id: "-9007199254740993", small: 12, real: 0.1 + 0.2 });
    });

    test("evaluates C#", async (t) => {
      const stub = (source) =>
        source.includes("return 6 * 7;") ? { TEXT } : Promise.reject(new Error("Boom"));
      const { evaluate } = await attached(t, flavour, { evaluate: stub });
      assert.deepEqual(await evaluate("return 6 * 7;"), { TEXT });
      await assert.rejects(evaluate("Fail();"), { code: "EDITOR_CALL_FAILED", message: /threw Boom/ });
    });

    test("holds calls through a reload, in order, and keeps the tools listed", async (t) => {
      const { call, simulator, heard, reaches } = await attached(t, flavour);
      await simulator.beginReload();
      const first = controlledCall();
      await reaches("reloading");
      const answers = Promise.all([call("echo", { n: 1 }, first), call("echo", { n: 2 })]);
      await first.reported();
      await simulator.start();
      await answers;
      const order = simulator.executions.map(({ args }) => args.n);
      assert.deepEqual(flavour in UNITY ? order : order.sort(), [1, 2]);
      assert.equal(heard.tools.length, 1);
    });

    test("never sends a call that was cancelled while it waited", async (t) => {
      const { call, simulator, reaches } = await attached(t, flavour);
      await simulator.beginReload();
      await reaches("reloading");
      const waiting = controlledCall();
      const cancelled = call("echo", { n: 1 }, waiting);
      waiting.cancel();
      await assert.rejects(cancelled, { code: "CANCELLED" });
      await simulator.start();
      await call("echo", { n: 2 });
      assert.deepEqual(simulator.executions, [{ name: "echo", args: { n: 2 } }]);
    });

    test("does not resend a call whose link drops", async (t) => {
      const slow = gate();
      const { call, simulator, ran } = await attached(t, flavour, { tools: [echo, slow.tool] });
      const lost = assert.rejects(call("slow"), { code: "OUTCOME_UNKNOWN", message: /may have run/ });
      await slow.started;
      simulator.dropConnections();
      await lost;
      slow.release();
      await call("echo");
      assert.deepEqual(ran(), ["slow", "echo"]);
    });

    test("ends a sent call at its deadline, and gives its late reply to nobody", async (t) => {
      const slow = gate();
      const { call, ran, simulator } = await attached(t, flavour, { tools: [echo, slow.tool] });
      const timed = controlledCall();
      const late = call("slow", {}, timed);
      await slow.started;
      timed.expire();
      await assert.rejects(late, { code: "OUTCOME_UNKNOWN", message: /deadline passed/ });
      const next = call("echo", { n: 1 });
      slow.release();
      assert.deepEqual((await next).data, { n: 1 });
      assert.deepEqual(ran(), ["slow", "echo"]);
      assert.deepEqual(simulator.violations, []);
    });

    test("is offline after a crash, and attaches again to the next editor", async (t) => {
      const { call, simulator, reaches, toolNames } = await attached(t, flavour);
      await simulator.crash();
      await reaches("offline");
      await assert.rejects(call("echo"), { code: "EDITOR_OFFLINE" });
      assert.deepEqual(toolNames(), []);
      await simulator.start();
      assert.equal((await call("echo")).success, true);
    });

    test("ends its calls when closed", async (t) => {
      const slow = gate();
      const { call, editor } = await attached(t, flavour, { tools: [slow.tool] });
      const running = assert.rejects(call("slow"), { code: "OUTCOME_UNKNOWN" });
      await slow.started;
      await editor.close();
      await running;
      await assert.rejects(call("slow"), { code: "HOST_CLOSED" });
    });
  });
}

for (const flavour of Object.keys(UNITY)) {
  describe(`${flavour}, as Unity`, () => {
    test("says what to start, then attaches by itself", async (t) => {
      const project = unityProject(t);
      const { call, reaches, toolNames } = project.open();
      await assert.rejects(call("echo"), ({ fault }) => {
        return fault.code === "EDITOR_OFFLINE" && /Open that project in Unity/.test(fault.hint);
      });
      await project.simulate(flavour);
      await reaches("ready");
      assert.ok(toolNames().includes("echo"));
    });

    test("holds a call that is made before the reload has been noticed", async (t) => {
      const { call, simulator } = await attached(t, flavour);
      void simulator.beginReload();
      const timed = controlledCall();
      const waiting = call("echo", {}, timed);
      await timed.reported(/reloading/);
      timed.expire();
      await assert.rejects(waiting, { code: "EDITOR_RELOADING", message: /did not run/ });
    });

    test("never sends a call that was cancelled in the queue", async (t) => {
      const slow = gate();
      const { call, ran } = await attached(t, flavour, { tools: [echo, slow.tool] });
      const running = call("slow");
      await slow.started;
      const [cancelled, timed] = [controlledCall(), controlledCall()];
      const ended = Promise.all([
        assert.rejects(call("echo", {}, cancelled), { code: "CANCELLED" }),
        assert.rejects(call("echo", {}, timed), { code: "EDITOR_NOT_RESPONDING" }),
      ]);
      await timed.reported();
      cancelled.cancel();
      timed.expire();
      await ended;
      slow.release();
      await Promise.all([running, call("slow")]);
      assert.deepEqual(ran(), ["slow", "slow"]);
    });

    test("sends a 64-bit id back as the number that it was, and text as text", async (t) => {
      const properties = { id: { type: "integer" }, name: { type: "string" }, target: {}, note: {} };
      const tools = [
        { name: "find", run: () => ({ id: 18446744073709551615n }) },
        { name: "select", inputSchema: { type: "object", properties }, run: () => true },
      ];
      const { call, simulator } = await attached(t, flavour, { tools });
      const { id } = await call("find");
      await call("select", { id: "9007199254740995", name: id, target: [id], note: "12345678901234567" });
      assert.deepEqual(simulator.executions[1].args, {
        id: 9007199254740995n,
        name: id,
        target: [18446744073709551615n],
        note: "12345678901234567",
      });
      await assert.rejects(call("select", { id: 2 ** 60 }), {
        code: "INVALID_ARGUMENTS",
        message: /arguments\.id/,
      });
    });

    test("ignores the editor of another project with the same name", async (t) => {
      const [mine, other] = [unityProject(t), unityProject(t)];
      await other.simulate(flavour, { statusDir: mine.statusDir });
      await assert.rejects(mine.open().call("echo"), { code: "EDITOR_OFFLINE" });
    });
  });
}
