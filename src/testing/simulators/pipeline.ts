import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import pLimit from "p-limit";
import { messageOf } from "../../api/fault.ts";
import { scriptEvalTool } from "./csharp.ts";
import { EditorSimulator, type SimulatedTool, type SimulatorOptions, toJson } from "./editor.ts";
import {
  bareError,
  checkHeaders,
  checkParameters,
  commandError,
  type ExecRequest,
  type HttpAnswer,
  parseExec,
  toEntry,
} from "./pipeline-http.ts";

const HEARTBEAT_MS = 15_000;

export interface PipelineSimulatorOptions extends SimulatorOptions {
  /** The package version that it reports. The default is 1.0.1; 0.10 reports "0.0.1". */
  version?: string;
}

/** The loopback HTTP server of `com.unity.pipeline`. Jobs are left out. */
export class PipelineSimulator extends EditorSimulator {
  /** Assign to it to rotate the token. The descriptor lags until `writeDescriptor` or the next heartbeat. */
  token = randomBytes(32).toString("base64");
  /** While set, commands that need the main thread get a 503. */
  busyReason?: "settling" | "blocked_by_dialog";
  /** Answers to give the next commands, in place of running them. */
  readonly scripted: HttpAnswer[] = [];
  port = 0;

  readonly #options: PipelineSimulatorOptions;
  readonly #inTurn = pLimit(1);
  #startTime = "";

  constructor(options: PipelineSimulatorOptions) {
    super([scriptEvalTool(options), ...(options.tools ?? [])]);
    this.#options = options;
  }

  writeDescriptor(changes: object = {}): void {
    const { projectPath } = this.#options;
    this.publish(join(projectPath, "Library", "Pipeline", ".unity-pipeline-port"), {
      pid: this.pid,
      port: this.port,
      projectPath,
      projectName: basename(projectPath),
      mode: "editor",
      startedAt: this.#startTime,
      lastHeartbeat: new Date().toISOString(),
      evalToken: this.token,
      endpoints: [{ type: "http", port: `${this.port}` }],
      ...changes,
    });
  }

  protected async listen(): Promise<Server> {
    const server = createServer((request, response) => {
      this.#serve(request, response).catch(() => response.destroy());
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.port = (server.address() as AddressInfo).port;
    this.#startTime = new Date().toISOString();
    this.writeDescriptor();
    const heartbeat = setInterval(() => this.writeDescriptor(), HEARTBEAT_MS);
    return server.on("close", () => clearInterval(heartbeat));
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(`${request.url}`, "http://127.0.0.1");
    const answer = checkHeaders(request, this.port, this.token) ?? (await this.#route(url, request));
    if (!answer) return void response.writeHead(404, { "content-type": "text/plain" }).end("Not Found");
    const bytes = new TextEncoder().encode(toJson(answer.body));
    response.writeHead(answer.status, { "content-type": "application/json", "content-length": bytes.length });
    if (url.pathname !== "/api/exec" || !this.dropAt("mid-reply")) response.end(bytes);
    else response.write(bytes.subarray(0, 10), () => response.destroy());
  }

  async #route({ pathname, searchParams }: URL, request: IncomingMessage): Promise<HttpAnswer | undefined> {
    const dialog = this.busyReason === "blocked_by_dialog" ? { title: "Save changes?" } : undefined;
    if (pathname === "/api/status")
      return { status: 200, body: { status: this.busyReason ?? "ready", dialog } };
    if (pathname === "/api/commands") {
      const commands = this.tools.map((tool) => toEntry(tool, searchParams.get("detail") !== "compact"));
      const server = {
        version: this.#options.version ?? "1.0.1",
        port: this.port,
        startTime: this.#startTime,
      };
      return { status: 200, body: { commands, count: commands.length, total: commands.length, server } };
    }
    if (pathname !== "/api/exec") return undefined;
    if (request.method !== "POST") return bareError(405, "Method Not Allowed", "Only POST is supported");

    const exec = parseExec(await buffer(request));
    if ("status" in exec) return exec;
    const tool = this.tools.find(({ name }) => name === exec.command);
    if (!tool)
      return commandError(400, "Command Not Found", `No command named '${exec.command}' is available.`);
    if (this.busyReason && tool.mainThreadRequired !== false) {
      const extras = {
        status: "busy",
        retryable: true,
        busyReason: this.busyReason,
        dialogs: dialog && [dialog],
      };
      return commandError(503, "Server Busy", "The Editor is busy", extras);
    }
    return (
      this.scripted.shift() ??
      checkParameters(tool, exec.parameters) ??
      this.#queue(tool, exec, request.socket)
    );
  }

  /** Time in the queue counts, and a time-out frees the queue without stopping the work. */
  #queue(tool: SimulatedTool, { parameters, timeout }: ExecRequest, socket: Socket): Promise<HttpAnswer> {
    let state: "queued" | "started" | "expired" = "queued";
    let answer = (_: HttpAnswer): void => {};
    const answered = new Promise<HttpAnswer>((resolve) => {
      answer = resolve;
    });
    const timer = setTimeout(() => {
      const within = `within its ${timeout / 1000} s timeout`;
      const details =
        state === "queued"
          ? `'${tool.name}' did not start ${within} while waiting for another command to finish; it did not run.`
          : `'${tool.name}' did not complete ${within}.`;
      state = "expired";
      answer(commandError(504, "Request Timed Out", details, { errorCode: "TIMEOUT", retryable: false }));
    }, timeout).unref();

    const run = async (): Promise<HttpAnswer> => {
      if (tool.mainThreadRequired !== false) await this.mainThread;
      return {
        status: 200,
        body: { success: true, result: (await this.execute(tool, parameters, socket)) ?? null },
      };
    };
    void this.#inTurn(() => {
      if (state === "expired") return undefined;
      state = "started";
      run().then(answer, (error) => answer(commandError(400, "Command Execution Failed", messageOf(error))));
      return answered;
    });
    return answered.finally(() => clearTimeout(timer));
  }
}
