import { type ChildProcess, spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { clip, messageOf } from "../api/fault.ts";
import { Channel } from "../plugin-process/channel.ts";
import type { HostMethods, ProcessFault, ProcessMethods } from "../plugin-process/messages.ts";
import { argumentsFor, environmentFor, type Launch } from "./launch.ts";
import { readLines } from "./output.ts";
import type { Reaper } from "./reaper.ts";

export type ProcessLink = Channel<HostMethods, ProcessMethods>;

export const UNLOADED: ProcessFault = { code: "CANCELLED", message: "The plugin was unloaded" };

const START_TIMEOUT_MS = 30_000;
/** A descendant that left the process group may hold the pipes open for ever. */
const LAST_OUTPUT_MS = 100;
const REMEMBERED_LINES = 10;
/** Twice what the arguments of open calls may come to. */
const MAX_UNREAD_LENGTH = 512 * 1024 * 1024;

/** One child process and the channel to it. It knows nothing of the plugin that it is given. */
export class PluginProcess {
  readonly channel: ProcessLink = new Channel((batch) => this.#send(batch));
  /** Rejects if the program cannot start. */
  readonly ready: Promise<void>;
  /** The process has gone, and with it its ports. */
  readonly exited: Promise<void>;
  /** Why it ended, from the moment that is known. */
  fault: ProcessFault | undefined;
  onOutput: (level: "info" | "warn", line: string) => void = () => {};
  onEnd: (fault: ProcessFault) => void = () => {};

  readonly #child: ChildProcess;
  readonly #reaper: Reaper;
  readonly #lastErrors: string[] = [];
  #isOutOfMemory = false;
  #unread = 0;

  constructor(launch: Launch, reaper: Reaper) {
    this.#reaper = reaper;
    const child = spawn(launch.command, argumentsFor(launch), {
      cwd: launch.cwd,
      env: environmentFor(launch),
      stdio: ["ignore", "pipe", "pipe", "ipc"],
      detached: reaper.detached,
      windowsHide: true,
    });
    this.#child = child;
    if (child.pid !== undefined) reaper.adopt(child.pid);
    child.on("message", (batch) => this.#receive(batch));
    readLines(child.stdout, (line) => this.onOutput("info", stripVTControlCharacters(line)));
    readLines(child.stderr, (line) => this.#hearError(stripVTControlCharacters(line)));
    this.channel.handlers = { crashed: (fault) => this.#crash(fault) };
    this.exited = this.#watchExit(launch);
    this.ready = this.within(START_TIMEOUT_MS, this.channel.request("ping", null), () =>
      crash(`${launch.command} did not start within ${START_TIMEOUT_MS / 1000} s`),
    );
    this.ready.catch(() => {});
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Waits for a request, and kills the process if that takes longer than `ms`. */
  async within<Value>(ms: number, request: Promise<Value>, fault: () => ProcessFault): Promise<Value> {
    const timer = Number.isFinite(ms) ? setTimeout(() => this.kill(fault()), ms) : undefined;
    try {
      return await request;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Ends the whole tree at once. Whatever still waits on it fails with `fault`. */
  kill(fault: ProcessFault = UNLOADED): void {
    if (this.pid !== undefined) this.#reaper.killTree(this.pid);
    if (this.fault) return;
    this.fault = fault;
    this.onEnd(fault);
    this.channel.close(fault);
  }

  #send(batch: string): void {
    const { length } = batch;
    this.#unread += length;
    if (this.#unread > MAX_UNREAD_LENGTH) {
      this.kill(
        crash(`The plugin's process was ended: it left ${MAX_UNREAD_LENGTH >> 20} MiB of messages unread`),
      );
    } else if (this.#child.connected) {
      // A failed write means that the process is ending, and its exit will say why.
      this.#child.send(batch, () => {
        this.#unread -= length;
      });
    }
  }

  #receive(batch: unknown): void {
    try {
      if (!this.fault) this.channel.receive(batch as string);
    } catch (error) {
      this.kill(crash(`The plugin's process sent a message that is not ours: ${messageOf(error)}`));
    }
  }

  #crash(fault: ProcessFault): void {
    this.kill({ ...fault, code: "PLUGIN_CRASHED", message: `Uncaught exception: ${fault.message}` });
  }

  #hearError(line: string): void {
    this.#isOutOfMemory ||= /out of memory/i.test(line);
    if (this.#lastErrors.push(clip(line, 300)) > REMEMBERED_LINES) this.#lastErrors.shift();
    this.onOutput("warn", line);
  }

  async #watchExit({ command }: Launch): Promise<void> {
    const child = this.#child;
    const closed = new Promise((resolve) => child.once("close", resolve));
    const cause = await new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start (${command}): ${error.message}`));
      child.once("exit", (code, signal) =>
        resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`),
      );
    });
    if (!this.fault) {
      if (this.pid !== undefined) this.#reaper.killTree(this.pid);
      await new Promise((resolve) => {
        const timer = setTimeout(resolve, LAST_OUTPUT_MS);
        void closed.then(resolve).then(() => clearTimeout(timer));
      });
      this.kill(this.#describeExit(cause));
    }
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  #describeExit(cause: string): ProcessFault {
    if (!this.#isOutOfMemory) return crash([`The plugin's process ${cause}`, ...this.#lastErrors].join("\n"));
    const hint = 'Look for a leak, or raise "maxMemoryMb" for this plugin in the config.';
    return { ...crash("The plugin's process ran out of memory"), hint };
  }
}

function crash(message: string): ProcessFault {
  return { code: "PLUGIN_CRASHED", message };
}
