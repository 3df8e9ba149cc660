import { readdirSync, readFileSync, rmSync } from "node:fs";
import { digest, Inputs, type Stamps } from "../config/inputs.ts";
import { statePath, writeStateFile } from "../config/state-dir.ts";

const WRITE_DELAY_MS = 250;
/** Writing is synchronous, so calls get a turn between slices. */
const WRITES_PER_SLICE = 16;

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
  readonly #pending = new Map<string, Stored<Value>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(projectRoot: string) {
    this.#projectRoot = projectRoot;
  }

  /** `key` stands for everything besides files that the value depends on. The caller checks the files. */
  read(id: string, key: string): { value: Value; inputs: Inputs } | undefined {
    return orMiss(() => {
      const text = readFileSync(statePath(this.#projectRoot, "cache", id), "utf8");
      const json = text.slice(text.indexOf("\n") + 1);
      if (!text.startsWith(digest(json))) return undefined;
      const stored: Stored<Value> = JSON.parse(json);
      return stored.key === key ? { value: stored.value, inputs: new Inputs(stored.stamps) } : undefined;
    });
  }

  /** Writes later, off the reload path. */
  write(id: string, key: string, inputs: Inputs, value: Value): void {
    this.#pending.set(id, { key, stamps: inputs.stamps, value });
    this.#timer ??= setTimeout(() => this.flush(WRITES_PER_SLICE), WRITE_DELAY_MS).unref();
  }

  delete(id: string): void {
    this.#pending.delete(id);
    orMiss(() => rmSync(statePath(this.#projectRoot, "cache", id), { force: true }));
  }

  /** Drops what deleted plugins and killed hosts left behind. */
  prune(keep: (id: string) => boolean): void {
    for (const name of orMiss(() => readdirSync(statePath(this.#projectRoot, "cache"))) ?? []) {
      if (!keep(name)) this.delete(name);
    }
  }

  flush(most: number): void {
    clearTimeout(this.#timer);
    let left = most;
    for (const [id, stored] of this.#pending) {
      if (left-- === 0) break;
      this.#pending.delete(id);
      const json = JSON.stringify(stored);
      orMiss(() => writeStateFile(this.#projectRoot, `cache/${id}`, `${digest(json)}\n${json}`));
    }
    this.#timer = this.#pending.size > 0 ? setTimeout(() => this.flush(most), 1).unref() : undefined;
  }
}

function orMiss<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
