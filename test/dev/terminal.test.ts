import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { BridgeSimulator } from "../../src/testing/simulators/bridge.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { cli, commandLine } from "../support/toolbay.ts";
import { gone, Recorder } from "../support/wait.ts";
import { callFromPage, runDev, startDev } from "./support.ts";

const FILE = "plugins/hi.ts";
const ESCAPE = "\u001b";
const calls = (dev) => dev.lines.items.filter((line) => / (Called|Failed) .*\(terminal\)/.test(line));

test("each Added, Refreshed and Removed is one line, with its time", async (t) => {
  const dev = await startDev(t, { [FILE]: answering("hi", "1") });
  await dev.save(FILE, answering("hi", "2"), /^\d\d:\d\d:\d\d Refreshed hi \(hi\) [\d.]+ m?s$/);
  await dev.save(
    "plugins/more.ts",
    answering("extra", "1"),
    /^\d\d:\d\d:\d\d Added +extra \(more\) [\d.]+ m?s$/,
  );
  dev.remove(FILE);
  await dev.lines.line(/Removed/);
  const events = dev.lines.items.flatMap((line) => line.match(/(Added|Refreshed|Removed) +\w+/)?.[0] ?? []);
  assert.deepEqual(events, ["Added     hi", "Refreshed hi", "Added     extra", "Removed   hi"]);
});

test("a broken save shows its source, whatever the line endings, and undoing it says so", async (t) => {
  const good = answering("hi", "1");
  const dev = await startDev(t, { [FILE]: good, "config/toolbay.json": {} });
  await dev.save(FILE, "\ufeffconst a = 1;\r\n\tconst 이름 = ;\r\nconst c = 3;\r\n", /3 \| const c/);
  const from = dev.lines.items.findIndex((line) => /error +hi failed to load; the last good/.test(line));
  assert.deepEqual(
    dev.lines.items.slice(from + 1, from + 7).map((line) => line.slice(9)),
    [
      'BUILD_FAILED: plugins/hi.ts:2:13: Unexpected ";"',
      "",
      "  1 | const a = 1;",
      "> 2 |   const 이름 = ;",
      "    |         \u3000\u3000   ^",
      "  3 | const c = 3;",
    ],
  );
  await dev.save(FILE, good, /Mended +plugins\/hi.ts loads again/);
  await dev.save("config/toolbay.json", '{\n  "pluginDirs": [,\n}', /> 2 \| +"pluginDirs"/);
  await dev.save("config/toolbay.json", {}, /Mended +The config is valid again/);
});

test("folders that are made after the start are watched", async (t) => {
  const dev = await startDev(t, {});
  await dev.lines.line(/Editor/);
  for (const name of ["one", "two", "three"])
    await dev.save(FILE, answering(name, "1"), new RegExp(`Added +${name}`));
  await dev.save("config/toolbay.json", "{,", /CONFIG_INVALID/);
  await dev.save("config/toolbay.json", {}, /Mended/);
});

test("a large project starts with a count and its errors", async (t) => {
  const many =
    'export default Array.from({ length: 600 }, (_, i) => defineTool({ name: "t" + i, description: "T", run: () => i }));';
  const dev = await startDev(t, { "plugins/a.ts": "const = 1", "plugins/many.ts": plugin(many) });
  await dev.lines.line(/> 1 \| const = 1/);
  await dev.lines.line(/2 plugins and 600 tools/);
  assert.equal(dev.lines.items.filter((line) => /failed to load/.test(line)).length, 1);
});

test("a plugin's logs are shown, and cannot drive the terminal", async (t) => {
  const run = '(_, ctx) => { ctx.log.warn("ca\\x07re\\r\\x1b[2Jful"); console.log("printed"); }';
  const project = makeProject(t, { [FILE]: plugin(tool("hi", run)) });
  delete project.env.NO_COLOR;
  const dev = await runDev(project, ["--http=0", "--call=hi"]);
  await dev.lines.line(/ warn +\[hi\] careful$/);
  await dev.lines.line(/ info +\[hi\] printed$/);
  assert.ok(!dev.lines.items.join().includes(ESCAPE));
});

test("a terminal gets colour, unless NO_COLOR is set", { skip: process.platform !== "linux" }, async (t) => {
  const project = makeProject(t, { [FILE]: answering("hi", "1") });
  const { command, args } = commandLine("dev", "--http", "0");
  const inTerminal = async (NO_COLOR) => {
    const words = [command, ...args].map((word) => `'${word}'`).join(" ");
    const env = { ...project.env, TERM: "xterm", NO_COLOR };
    const child = spawn("script", ["-qec", `exec ${words}`, "/dev/null"], { cwd: project.root, env });
    const closed = once(child, "close");
    project.defer(() => child.kill() && closed);
    const lines = new Recorder();
    createInterface({ input: child.stdout }).on("line", lines.add);
    const line = await lines.line(/Added/);
    child.stdin.write("\u0003");
    assert.deepEqual(await closed, [0, null]);
    return line;
  };
  assert.ok((await inTerminal("")).includes(`${ESCAPE}[32mAdded`));
  assert.match(await inTerminal("1"), /^[\d:]+ Added +hi \(hi\)$/);
});

test("only a Unity project is told to open Unity", async (t) => {
  for (const [files, line] of [
    [{}, /Editor +offline$/],
    [{ "Assets/a": "", "ProjectSettings/a": "" }, /Editor +offline: .*Open that project in Unity/],
  ]) {
    const dev = await runDev(makeProject(t, files), ["--http=0"]);
    assert.match(await dev.lines.line(/Editor +offline/), line);
  }
});

test("the editor's state is shown as it changes", async (t) => {
  const project = makeProject(t);
  const unity = new BridgeSimulator({
    projectPath: project.root,
    statusDir: project.env.UNITY_MCP_STATUS_DIR,
  });
  project.defer(() => unity.quit());
  const dev = await runDev(project, ["--http=0"]);
  await dev.lines.line(/Editor +offline/);
  await unity.start();
  await dev.lines.line(/Editor +ready \(unity-socket\)/);
  await dev.lines.line(/Added +Unity_RunCommand \(editor\)/);
});

test("--call runs once at the start and once for each save that loads", async (t) => {
  const source = plugin(
    `import { word } from "./_word.ts";\n${tool("hi", '({ to }) => word + ", " + to', "input: v.object({ to: v.string() })")}`,
  );
  const word = (text) => `export const word = "${text}";`;
  const files = { [FILE]: source, "plugins/_word.ts": word("Hello") };
  const dev = await startDev(t, files, "--call", "hi", '{"to":"Ada"}');
  await dev.lines.line(/^ +Hello, Ada$/);
  await dev.save("plugins/_word.ts", word("Hola"), /^ +Hola, Ada$/);
  await dev.save("plugins/_word.ts", "export const word = ;", /\^$/);
  await dev.save("plugins/_word.ts", word("Hola"), /^ +Hola, Ada$/);
  await dev.save(FILE, plugin(tool("hi", '() => { throw new Error("No luck"); }')), /> 2 \| export const hi/);
  assert.deepEqual(
    calls(dev).map((line) => line.split(/ +/)[1]),
    ["Called", "Called", "Called", "Failed"],
  );
});

test("--call waits for a tool that is yet to be written, and a save ends a call that hangs", async (t) => {
  const dev = await startDev(t, { "plugins/.keep": "" }, "--call", "hi");
  await dev.lines.line(/NOT_FOUND: Unknown tool "hi"/);
  await dev.save(
    FILE,
    plugin(tool("hi", '(_, ctx) => { ctx.progress(1, 2, "Stuck"); return new Promise(() => {}); }')),
    /1\/2 Stuck/,
  );
  await dev.save(FILE, answering("hi", "Free"), /^ +Free$/);
  await dev.lines.line(/CANCELLED/);
});

test("a tool that registers tools does not set --call off again", async (t) => {
  const source = plugin(`let n = 0;
    export default definePlugin({ setup({ registry }) {
      const add = (name, run) => registry.registerTool(defineTool({ name, description: "T", run }));
      add("grow", () => add("leaf" + ++n, () => n));
    } });`);
  const dev = await startDev(t, { [FILE]: source }, "--call", "grow");
  await dev.lines.line(/Added +leaf1/);
  await callFromPage(dev, "leaf1");
  await dev.lines.line(/Called +leaf1 \{\} \(page\)/);
  assert.equal(calls(dev).length, 1);
});

test("a signal ends dev and its plugins, with no Removed lines", async (t) => {
  const dev = await startDev(t, { [FILE]: plugin(tool("hi", "() => process.pid")) }, "--call", "hi");
  const pid = Number(await dev.lines.line(/^ +\d+$/));
  dev.child.kill("SIGTERM");
  assert.deepEqual(await once(dev.child, "close"), [0, null]);
  await gone(pid);
  assert.doesNotMatch(dev.lines.items.join("\n"), /Removed/);
});

test("wrong usage is refused", async (t) => {
  const project = makeProject(t);
  for (const [words, message] of [
    [["{}"], /Arguments need --call TOOL/],
    [["--call", "hi", "{name:1}"], /not a JSON object/],
    [["--http", "many"], /A port is a number/],
  ]) {
    const { code, stderr } = await cli(project, ["dev", ...words]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});
