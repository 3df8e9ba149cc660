import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";

/** Only a hung test gets this far. */
const GIVE_UP_MS = 60_000;

/** What has happened so far, and a way to wait for what has not. */
export class Recorder {
  items = [];
  #waiters = new Set();

  add = (item) => {
    this.items.push(item);
    for (const waiter of this.#waiters) waiter();
  };

  /** Resolves with the first truthy value of `check(items)`, which runs now and after each item. */
  until(check) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(
          new Error(`Never happened: ${check}\nSeen: ${JSON.stringify(this.items.slice(-30), undefined, 1)}`),
        );
      }, GIVE_UP_MS);
      const waiter = () => {
        const value = check(this.items);
        if (!value) return;
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        resolve(value);
      };
      this.#waiters.add(waiter);
      waiter();
    });
  }

  /** The first line, from index `from` on, that matches. */
  line(pattern, from = 0) {
    return this.until((lines) => lines.slice(from).find((line) => pattern.test(line)));
  }
}

/** For the few things that send no event, such as the end of a process that is not our child. */
export async function eventually(check, giveUpMs = GIVE_UP_MS) {
  for (const end = Date.now() + giveUpMs; Date.now() < end; await delay(10)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Never happened: ${check}`);
}

function statOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return { isZombie: state === "Z", parent: Number(parent) };
  } catch {
    return undefined;
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0) && !statOf(pid)?.isZombie;
  } catch {
    return false;
  }
}

export function gone(...pids) {
  return eventually(() => !pids.some(isAlive));
}

/** Linux only. */
export function descendants(root) {
  const all = readdirSync("/proc").flatMap((name) =>
    /^\d+$/.test(name) ? [{ pid: +name, ...statOf(name) }] : [],
  );
  const below = (pid) =>
    all
      .filter(({ parent, isZombie }) => parent === pid && !isZombie)
      .flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(root);
}
