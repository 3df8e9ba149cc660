import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  generatedPositionFor,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  TraceMap,
} from "@jridgewell/trace-mapping";
import { WebSocket } from "undici";
import { REATTACH_MS } from "../../src/dev/inspect.ts";
import { answering, makeProject, plugin } from "../support/project.ts";
import { cli, DENO, textOf } from "../support/toolbay.ts";
import { eventually, Recorder } from "../support/wait.ts";
import { callFromPage, startDev } from "./support.ts";

const FILE = "plugins/scale.ts";
const RETURN_LINE = 7;

function scale(factor, above = "") {
  return plugin(`${above}export const scale = defineTool({
  name: "scale", description: "Multiplies", timeoutMs: 1,
  input: v.object({ n: v.number() }),
  run({ n }: { n: number }): number {
    const product: number = n * ${factor};
    return Math.round(product);
  },
});`);
}

/** Connects as a debugger does, to a process other than `previous`, and breaks at a line of the TypeScript. */
async function attach(dev, line, previous) {
  const [address] = (await dev.lines.line(/^ {2}Debugger /)).match(/127\S+/);
  const url = await eventually(async () => {
    const targets = await fetch(`http://${address}/json/list`).then(
      (answer) => answer.json(),
      () => [],
    );
    return targets.map((target) => target.webSocketDebuggerUrl).find((found) => found !== previous?.url);
  });
  const socket = new WebSocket(url);
  const messages = new Recorder();
  socket.onmessage = ({ data }) => messages.add(JSON.parse(data));
  await once(socket, "open");
  let lastId = 0;
  const send = async (method, params) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await messages.until((all) => all.find((message) => message.id === id));
    assert.equal(error, undefined);
    return result;
  };
  const event = async (name, test = () => true) =>
    (await messages.until((all) => all.find(({ method, params }) => method === name && test(params)))).params;

  await send("Debugger.enable");
  const script = await event(
    "Debugger.scriptParsed",
    (found) => found.url === "toolbay:bundle" && found.sourceMapURL,
  );
  const map = new TraceMap(Buffer.from(script.sourceMapURL.split(",")[1], "base64").toString());
  const source = pathToFileURL(dev.path(FILE)).href;
  const place = generatedPositionFor(map, { source, line, column: 0, bias: LEAST_UPPER_BOUND });
  assert.ok(place.line, `line ${line} of ${source} is not in the map of ${map.sources}`);
  const { breakpointId } = await send("Debugger.setBreakpoint", {
    location: { scriptId: script.scriptId, lineNumber: place.line - 1, columnNumber: place.column },
  });
  return {
    url,
    /** Waits for the stop, reads a variable there, and lets the tool go on. */
    async valueAtStop(expression) {
      const { hitBreakpoints, callFrames } = await event("Debugger.paused");
      assert.deepEqual(hitBreakpoints, [breakpointId]);
      const { callFrameId, location } = callFrames[0];
      const stop = originalPositionFor(map, { line: location.lineNumber + 1, column: location.columnNumber });
      assert.deepEqual([stop.source, stop.line], [source, line]);
      const { result } = await send("Debugger.evaluateOnCallFrame", { callFrameId, expression });
      await send("Debugger.resume");
      return result.value;
    },
  };
}

for (const runtime of ["node", "deno"]) {
  test(`a breakpoint in the TypeScript is hit on ${runtime}, also after a save`, async (t) => {
    const files = {
      "plugins/a.ts": answering("a", "a"),
      [FILE]: scale(2),
      "plugins/z.ts": answering("z", "z"),
      "config/toolbay.json": { denoPath: DENO, plugins: { scale: { runtime } } },
    };
    const dev = await startDev(t, files, "--inspect", "scale", "--inspect-port", "0");
    const expectStop = async (session, product) => {
      const call = callFromPage(dev, "scale", { n: 7 });
      assert.equal(await session.valueAtStop("product"), product);
      assert.equal(textOf((await call).result), `${product}`);
    };
    const first = await attach(dev, RETURN_LINE);
    await expectStop(first, 14);

    await dev.save(FILE, scale(3), /Refreshed scale/);
    const second = await attach(dev, RETURN_LINE, first);
    await expectStop(second, 21);

    // The code is the same, but a debugger needs the new lines.
    await dev.save(FILE, scale(3, "// One\n// Two\n"), /Refreshed scale/);
    await expectStop(await attach(dev, RETURN_LINE + 2, second), 21);
  });
}

test("after a save, --call leaves a debugger time to come back", async (t) => {
  const dev = await startDev(
    t,
    { [FILE]: scale(2) },
    "--inspect=scale",
    "--inspect-port=0",
    "--call=scale",
    '{"n":5}',
  );
  await dev.lines.line(/^ +10$/);
  const savedAt = performance.now();
  await dev.save(FILE, scale(3), /^ +15$/);
  // A floor, which no load can break.
  assert.ok(performance.now() - savedAt >= REATTACH_MS);
});

test("--inspect refuses an unknown plugin and a port that is taken", async (t) => {
  const project = makeProject(t, { [FILE]: scale(2) });
  const unknown = await cli(project, ["dev", "--inspect", "scael", "--inspect-port", "0"]);
  assert.equal(unknown.code, 2);
  assert.match(unknown.stderr, /No enabled plugin has the id "scael"\n.*scale/);

  const holder = createServer().listen(0, "127.0.0.1");
  t.after(() => holder.close());
  await once(holder, "listening");
  const taken = await cli(project, [
    "dev",
    "--inspect",
    "scale",
    "--inspect-port",
    `${holder.address().port}`,
  ]);
  assert.equal(taken.code, 2);
  assert.match(taken.stderr, /Cannot open the debugger's port.*\n.*--inspect-port/);
});
