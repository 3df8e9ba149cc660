import process from "node:process";
import { setImmediate as nextTurn } from "node:timers/promises";
import { VERSION } from "../api/version.ts";
import { displayPath } from "../config/paths.ts";
import { createHost, type Host, type HostOptions } from "../host/index.ts";
import { type HttpServer, serveHttp } from "../mcp/http/index.ts";
import { Calls } from "./calls.ts";
import type { Workbench } from "./feed.ts";
import { count, formatProgress } from "./format.ts";
import { REATTACH_MS, requireInspectable, reserveInspectPort } from "./inspect.ts";
import { Journal } from "./journal.ts";
import { pageRoutes } from "./routes.ts";
import { Saves } from "./saves.ts";
import { printBanner, printCall, printEntry } from "./terminal.ts";

/** TOOL on a telephone's keys. */
const USUAL_PORT = 8665;

export interface DevOptions {
  project?: string;
  call?: string;
  http?: number;
  inspect?: string;
  inspectPort: number;
}

/** Runs until it is stopped, and then ends the process. `args` are for `options.call`. */
export async function dev(
  args: Record<string, unknown>,
  options: DevOptions,
  untilStopped: () => Promise<void>,
): Promise<void> {
  const inspect =
    options.inspect === undefined
      ? undefined
      : { plugin: options.inspect, port: await reserveInspectPort(options.inspectPort) };
  const host = await createHost({ projectRoot: options.project, inspect });
  const stopped = untilStopped();
  const journal = new Journal(host);
  const calls = new Calls(host);
  const saves = new Saves(host, journal, inspect ? REATTACH_MS : 0);
  const bench: Workbench = { host, journal, calls, saves };
  // Each open page listens.
  for (const emitter of [journal, calls, saves]) emitter.setMaxListeners(0);

  let server: HttpServer | undefined;
  try {
    if (inspect) requireInspectable(host, inspect.plugin);
    server = await listen(bench, options.http);
    // A list starts the watcher.
    await host.listTools();
    printAddresses(host, server, inspect);
    journal.recent().forEach(printEntry);
    journal.on("entry", printEntry);
    calls.on("call", printCall);
    if (options.call !== undefined) callAtEachSave(bench, options.call, args);
    await stopped;
  } finally {
    // Closing unloads every plugin, which is no news.
    for (const emitter of [journal, calls, saves]) emitter.removeAllListeners();
    await host.close();
    await nextTurn();
    await server?.close();
  }
  process.exit();
}

function listen(bench: Workbench, port: number | undefined): Promise<HttpServer> {
  const on = (port: number): Promise<HttpServer> =>
    serveHttp(bench.host, { port, auth: true, ...pageRoutes(bench) });
  return port === undefined ? on(USUAL_PORT).catch(() => on(0)) : on(port);
}

function printAddresses(host: Host, server: HttpServer, inspect: HostOptions["inspect"]): void {
  const { plugins, projectRoot } = host.status();
  const tools = plugins.flatMap((plugin) => plugin.tools);
  const rows: Parameters<typeof printBanner>[0] = [
    [
      "toolbay",
      VERSION,
      `${count(plugins.length, "plugin")} and ${count(tools.length, "tool")} in ${projectRoot}`,
    ],
    ["Page", server.pageUrl],
    ["MCP", server.url, `bearer token in ${displayPath(projectRoot, server.tokenSource ?? "")}`],
  ];
  if (inspect) rows.push(["Debugger", `127.0.0.1:${inspect.port}`, `for ${inspect.plugin}`]);
  printBanner(rows);
}

function callAtEachSave({ journal, calls, saves }: Workbench, name: string, args: object): void {
  let running: AbortController | undefined;
  const call = (): void => {
    // The save may be the cure for a call that hangs.
    running?.abort();
    running = new AbortController();
    void calls.make("terminal", name, args, {
      signal: running.signal,
      onProgress: (progress) => journal.add({ source: name, message: formatProgress(progress) }),
    });
  };
  saves.on("save", call);
  call();
}
