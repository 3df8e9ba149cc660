/**
 * The ways to reach a subject. Each starts it in a project, hands what ends it to `defer`,
 * and gives `{ list, call }`, with `readResource`, `getPrompt` and the server's `pid` if it has them.
 */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import process from "node:process";
import { text } from "node:stream/consumers";
import { greet, HANDSHAKE_PROTOCOL, httpTransport, stdioTransport } from "./json-rpc.ts";
import { launch } from "./processes.ts";

export async function overStdio({ command, env, protocol = HANDSHAKE_PROTOCOL }, project, defer) {
  const server = launchIn(project, command, env, defer);
  return clientOf(server, await greet(stdioTransport(server), protocol));
}

export async function overHttp({ command, env, protocol = HANDSHAKE_PROTOCOL }, project, defer) {
  const token = randomUUID();
  const server = launchIn(project, command, { ...env, PORT: await freePort(), TOOLBAY_TOKEN: token }, defer);
  return clientOf(server, await greet(await httpTransport(server, protocol, token), protocol));
}

/** Each list and each call is a whole run of the command. */
export function fromShell({ command, env }, project, defer) {
  async function run(words, input) {
    const { child, ended } = launchIn(project, [...command, ...words, "--json"], env, defer);
    child.stdin.end(JSON.stringify(input));
    const [output, ending] = await Promise.all([text(child.stdout), ended]);
    if (!output) throw ending;
    return JSON.parse(output);
  }
  return { list: () => run(["list"]), call: (name, args) => run(["call", name, "-"], args) };
}

/** In the benchmark's own process, so a start holds neither Node's start nor the loading of modules. */
export async function asLibrary(_subject, project, defer) {
  Object.assign(process.env, project.env);
  const { createHost } = await import("../../dist/host.js");
  const host = await createHost({ projectRoot: project.root });
  defer(() => host.close());
  return {
    list: () => host.listTools(),
    call: (name, args) => host.callTool(name, args),
    readResource: (uri) => host.readResource(uri),
    getPrompt: (name, args) => host.getPrompt(name, args),
  };
}

function launchIn({ root, home, env: base }, command, env, defer) {
  // Whatever a program caches outside its project goes with the project too.
  const folders = { TMPDIR: home, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
  const program = launch(command, {
    cwd: root,
    env: { ...base, ...folders, DENO_NO_UPDATE_CHECK: "1", ...env },
  });
  defer(program.stop);
  return program;
}

function clientOf({ child }, ask) {
  return {
    pid: child.pid,
    list: async () => (await ask("tools/list")).tools,
    call: (name, args) => ask("tools/call", { name, arguments: args }),
    readResource: (uri) => ask("resources/read", { uri }),
    getPrompt: (name, args) => ask("prompts/get", { name, arguments: args }),
  };
}

/** For a server that cannot be given port 0. */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  return port;
}
