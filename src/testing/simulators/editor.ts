import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { dirname } from "node:path";
import process from "node:process";
import { isInteger, isSafeNumber, parse, stringify } from "lossless-json";
import type { JsonSchema } from "../../api/schema.ts";
import type { CSharpOptions } from "./csharp.ts";

export interface SimulatedTool {
  name: string;
  description?: string;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  /** False for a Pipeline command that runs even while the Editor is blocked. */
  mainThreadRequired?: boolean;
  /** A 64-bit integer is a bigint here, in the arguments and in the result. */
  run(args: Record<string, unknown>): unknown;
}

export interface SimulatorOptions extends CSharpOptions {
  /** The Unity project's folder. */
  projectPath: string;
  tools?: SimulatedTool[];
}

export type DropPoint = "before-run" | "after-run" | "mid-reply";

/** What every simulated editor shares: a process, a main thread, files for discovery, and ways to go away. */
export abstract class EditorSimulator {
  /** Every command that began to run, in order. */
  readonly executions: { name: string; args: Record<string, unknown> }[] = [];
  /** What the client did that the protocol forbids. */
  readonly violations: string[] = [];
  /** Assign to it to change the tools. */
  tools: SimulatedTool[];
  /** Asked at each point of each command. True cuts the connection there. */
  dropAt: (point: DropPoint) => boolean = () => false;
  /** How many connections have been accepted. */
  connections = 0;

  readonly #sockets = new Set<Socket>();
  readonly #files = new Set<string>();
  #process?: ChildProcess;
  #server?: Server;
  #mainThread: Promise<unknown> = Promise.resolve();

  constructor(tools: SimulatedTool[]) {
    this.tools = tools;
  }

  /** Of a real, idle process, since only that tells a reload from an exit. */
  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** Opens the editor, or brings it back from `beginReload`. */
  async start(): Promise<this> {
    this.#process ??= spawn(process.execPath, ["-e", "process.stdin.resume()"], { stdio: ["pipe"] });
    this.#server = await this.listen();
    this.#server.on("connection", (socket: Socket) => {
      this.connections++;
      this.#sockets.add(socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket)));
    });
    return this;
  }

  /** As a domain reload does, with no notice: the files go, and so do the listener and every connection. */
  async beginReload(): Promise<void> {
    for (const file of this.#files) rmSync(file, { force: true });
    await this.#stopListening();
  }

  async quit(): Promise<void> {
    await this.beginReload();
    await this.#exit();
  }

  /** Like `quit`, but the discovery files stay behind. */
  async crash(): Promise<void> {
    await Promise.all([this.#exit(), this.#stopListening()]);
  }

  dropConnections(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Holds up all that needs the main thread, until the returned function is called. */
  blockMainThread(): () => void {
    let release = (): void => {};
    this.#mainThread = new Promise<void>((resolve) => {
      release = resolve;
    });
    return release;
  }

  /** Listens, then publishes its discovery files. */
  protected abstract listen(): Promise<Server>;

  protected get mainThread(): Promise<unknown> {
    return this.#mainThread;
  }

  protected publish(file: string, fields: object): void {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(fields, null, 2), { mode: 0o600 });
    this.#files.add(file);
  }

  /** Runs a command that came by `socket`. As in Unity, the work goes on whether or not the client stays. */
  protected async execute(
    tool: SimulatedTool,
    args: Record<string, unknown>,
    socket: Socket,
  ): Promise<unknown> {
    if (this.dropAt("before-run")) return void socket.destroy();
    this.executions.push({ name: tool.name, args });
    const value = await tool.run(args);
    if (this.dropAt("after-run")) socket.destroy();
    return value;
  }

  async #stopListening(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    const closed = server && once(server.close(), "close");
    this.dropConnections();
    await closed;
  }

  async #exit(): Promise<void> {
    const editor = this.#process;
    this.#process = undefined;
    if (editor?.kill("SIGKILL")) await once(editor, "exit");
  }
}

export function fromJson(text: string): unknown {
  return parse(text, null, (digits) =>
    isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : +digits,
  );
}

export function toJson(value: object): string {
  return stringify(value) as string;
}
