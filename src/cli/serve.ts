import process from "node:process";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { ToolbayError } from "../api/fault.ts";
import { createHost } from "../host/index.ts";
import type { Host } from "../host/types.ts";
import { logToStderr, printError } from "./output.ts";
import { untilSignal } from "./signals.ts";
import { tuneV8 } from "./tune-v8.ts";

/** How long a client has to read the last answers. */
const FLUSH_MS = 200;

interface ServeOptions {
  project?: string;
  http?: number;
  auth: boolean;
  bind?: string;
}

/** Serves until the client leaves or a signal comes, and then ends the process. */
export async function serve(options: ServeOptions): Promise<void> {
  tuneV8();
  const signalled = untilSignal();
  if (options.http === undefined) await overStdio(options, signalled);
  else await overHttp(options, options.http, signalled);
  process.exit();
}

async function overStdio({ project, auth, bind }: ServeOptions, signalled: Promise<void>): Promise<void> {
  if (!auth || bind !== undefined) {
    throw new ToolbayError({
      code: "USAGE",
      message: "--bind and --no-auth are for HTTP",
      hint: "Add --http PORT.",
    });
  }
  // Claude Code may expand its entry's variable to "." and start us elsewhere, but it tells us where it is.
  const projectRoot = (project === "." && process.env.CLAUDE_PROJECT_DIR) || project;
  const [host, { serveStdio }] = await startHost(projectRoot, () => import("../mcp/stdio.ts"));
  await Promise.race([signalled, serveStdio(host, process.stdin, process.stdout)]);
  await closeHost(host);
  await Promise.race([new Promise((resolve) => process.stdout.write("", resolve)), delay(FLUSH_MS)]);
}

async function overHttp(
  { project, auth, bind }: ServeOptions,
  port: number,
  signalled: Promise<void>,
): Promise<void> {
  const [host, { serveHttp }] = await startHost(project, () => import("../mcp/http/index.ts"));
  const server = await serveHttp(host, { port, auth, bind }).catch(async (error: unknown) => {
    await host.close();
    throw error;
  });
  const access = server.tokenSource ? `The bearer token is in ${server.tokenSource}` : "No token is needed";
  printError(`Serving MCP at ${server.url}\n${access}`);
  await signalled;
  await closeHost(host);
  await server.close();
}

/** The transport loads a turn later, by when a host with no cache has set its child processes to work. */
async function startHost<Transport>(
  projectRoot: string | undefined,
  loadTransport: () => Promise<Transport>,
): Promise<[Host, Transport]> {
  const started = await Promise.all([createHost({ projectRoot }), nextTurn().then(loadTransport)]);
  logToStderr(started[0]);
  return started;
}

/** Closing ends the running calls. Their answers take one more turn to reach the transport. */
async function closeHost(host: Host): Promise<void> {
  await host.close();
  await nextTurn();
}
