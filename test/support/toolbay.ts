import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { findDeno } from "../../src/runner/executables.ts";
import { makeProject } from "./project.ts";
import { Recorder } from "./wait.ts";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const DENO = findDeno(REPO, undefined);

/** What the host under test runs on. The end-to-end suite runs once for each. */
export const HOST = process.env.TOOLBAY_TEST_HOST ?? "node";

/** The command line of the built CLI. */
export function commandLine(...args) {
  const cli = `${REPO}dist/cli.js`;
  if (HOST === "node") return { command: process.execPath, args: [cli, ...args] };
  return {
    command: DENO,
    args: ["run", "-A", "--no-config", "--no-lock", "--node-modules-dir=manual", cli, ...args],
  };
}

/** Starts the CLI in the project's folder. It is killed when the test ends. */
export function spawnCli(project, words, options = {}) {
  const { command, args } = commandLine(...words);
  const child = spawn(command, args, { cwd: project.root, env: project.env, ...options });
  const closed = once(child, "close");
  project.defer(() => child.kill() && closed);
  return child;
}

/** Runs the CLI to its end. */
export async function cli(project, words, { input = "", ...options } = {}) {
  const child = spawnCli(project, words, options);
  child.stdin.on("error", () => {}).end(input);
  return await outputOf(child);
}

/** Waits for a process to end. */
export async function outputOf(child) {
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { stdout, stderr, code };
}

export function textOf(result) {
  return result.content.map((block) => block.text).join("\n");
}

/** `toolbay serve`, with the SDK's own client connected over stdio. */
export async function connect(project, capabilities = {}) {
  const transport = new StdioClientTransport({
    ...commandLine("serve", "--project", project.root),
    env: project.env,
    stderr: "pipe",
  });
  const log = new Recorder();
  createInterface({ input: transport.stderr }).on("line", log.add);
  const listChanges = new Recorder();
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  client.setNotificationHandler(ToolListChangedNotificationSchema, listChanges.add);
  project.defer(() => client.close());
  await client.connect(transport);

  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  const expecting = (isError) => async (name, args, options) => {
    const result = await call(name, args, options);
    assert.equal(Boolean(result.isError), isError, `${name} gave: ${textOf(result)}`);
    return textOf(result);
  };
  const ok = expecting(false);
  const json = async (name, args) => JSON.parse(await ok(name, args));
  const tools = async () =>
    (await client.listTools()).tools.filter(({ name }) => !name.startsWith("toolbay_"));
  return {
    client,
    pid: transport.pid,
    /** The lines of stderr. */
    log,
    listChanges,
    call,
    /** The text of a call that must succeed. */
    ok,
    /** The text of a call that must fail. */
    fails: expecting(true),
    json,
    /** Without the fixed tools. */
    tools,
    names: async () => (await tools()).map(({ name }) => name),
    /** One plugin's entry in toolbay_status. */
    plugin: async (id) => (await json("toolbay_status", { plugin: id })).plugins[0],
  };
}

/** A new project and a client of it, in one object. */
export async function start(t, files, name) {
  const project = makeProject(t, files, name);
  return { ...project, ...(await connect(project)) };
}
