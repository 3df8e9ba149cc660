import { type ChildProcess, spawn } from "node:child_process";
import process from "node:process";

const IS_WINDOWS = process.platform === "win32";

/** Remembers the last line that it was sent, and kills those process groups when its input ends. */
const SCRIPT =
  'while read -r line; do groups=$line; done; for id in $groups; do kill -s KILL -- "-$id"; done';

/**
 * Ends process trees, even after the host was killed outright. A plugin in a busy loop cannot notice that
 * itself. On Windows the runtime's job object does this; elsewhere a shell that costs about 1 MB does.
 */
export class Reaper {
  /** As a group's leader, a process takes its descendants with it. On Windows this would leave the job. */
  readonly detached: boolean = !IS_WINDOWS;

  readonly #groups = new Set<number>();
  #shell: ChildProcess | undefined;

  adopt(pid: number): void {
    this.#groups.add(pid);
    this.#report();
  }

  killTree(pid: number): void {
    if (!this.#groups.delete(pid)) return;
    if (IS_WINDOWS) {
      spawn("taskkill", ["/pid", `${pid}`, "/T", "/F"], { stdio: "ignore", windowsHide: true }).on(
        "error",
        () => {},
      );
      return;
    }
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // The whole group has gone already.
    }
    this.#report();
  }

  async close(): Promise<void> {
    const shell = this.#shell;
    if (shell) await new Promise((resolve) => shell.once("close", resolve).stdin?.end());
  }

  #report(): void {
    if (IS_WINDOWS) return;
    this.#shell ??= this.#start();
    this.#shell.stdin?.write(`${[...this.#groups].join(" ")}\n`);
  }

  #start(): ChildProcess {
    const shell = spawn("/bin/sh", ["-c", SCRIPT], {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      if (this.#shell === shell) this.#shell = undefined;
    };
    shell.on("error", forget).on("close", forget).stdin?.on("error", forget);
    return shell;
  }
}
