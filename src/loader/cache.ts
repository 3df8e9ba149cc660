import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, sep } from "node:path";
import { setImmediate } from "node:timers";
import { digest, type Glance, type Inputs, isRacy, type Stamps } from "../config/inputs.ts";
import { statePath, writeStateFile } from "../config/state-dir.ts";

const WRITE_DELAY_MS = 250;
/** Writing is synchronous, so calls get a turn between slices. */
const SLICE_MS = 2;

interface Stored<Value> {
  key: string;
  stamps: Stamps;
  value: Value;
}

/**
 * One file for each plugin, so that a reload writes one whatever the count. It only ever saves time:
 * whatever cannot be read or written is a miss.
 */
export class BuildCache<Value> {
  readonly #projectRoot: string;
  readonly #dir: string;
  readonly #pending = new Map<string, Stored<Value>>();
  /** A start reads every entry in one turn, and they share most of their inputs. */
  readonly #glance: Glance = new Map();
  #timer: NodeJS.Timeout | undefined;

  constructor(projectRoot: string) {
    this.#projectRoot = projectRoot;
    this.#dir = statePath(projectRoot, "cache");
  }

  /** `key` stands for everything besides files that the value depends on. A hit fills the empty `inputs`. */
  read(id: string, key: string, inputs: Inputs): Value | undefined {
    const stored = orMiss((): Stored<Value> | undefined => {
      const text = readFileSync(`${this.#dir}${sep}${id}`, "utf8");
      const json = text.slice(text.indexOf("\n") + 1);
      return text.startsWith(digest(json)) ? JSON.parse(json) : undefined;
    });
    if (stored?.key !== key) return undefined;
    if (this.#glance.size === 0) setImmediate(() => this.#glance.clear());
    if (!inputs.adopt(stored.stamps, this.#glance)) return undefined;
    // Now its times can be trusted, and later starts need not read it.
    if (isRacy(stored.stamps) && !isRacy(inputs.stamps())) this.write(id, key, inputs, stored.value);
    return stored.value;
  }

  /** Writes once builds have paused, so that neither a reload nor a first start waits for the disk. */
  write(id: string, key: string, inputs: Inputs, value: Value): void {
    this.#pending.set(id, { key, stamps: inputs.stamps(), value });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(SLICE_MS), WRITE_DELAY_MS).unref();
  }

  delete(id: string): void {
    this.#pending.delete(id);
    orMiss(() => rmSync(join(this.#dir, id), { force: true }));
  }

  /** Drops what deleted plugins and killed hosts left behind. */
  prune(keep: (id: string) => boolean): void {
    for (const name of orMiss(() => readdirSync(this.#dir)) ?? []) {
      if (!keep(name)) this.delete(name);
    }
  }

  /** Writes what is pending, for at most `ms`. The rest follows. */
  flush(ms: number): void {
    clearTimeout(this.#timer);
    const end = performance.now() + ms;
    for (const [id, stored] of this.#pending) {
      if (performance.now() > end) break;
      this.#pending.delete(id);
      const json = JSON.stringify(stored);
      orMiss(() => writeStateFile(this.#projectRoot, `cache/${id}`, `${digest(json)}\n${json}`));
    }
    if (this.#pending.size > 0) this.#timer = setTimeout(() => this.flush(SLICE_MS), 1).unref();
  }
}

function orMiss<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
