import type { Launch } from "../runner/launch.ts";
import type { Demand, ProcessPool } from "../runner/pool.ts";
import type { Version } from "./version.ts";

/** A client that lists or calls may go on to call another plugin, or to write one. */
const IN_USE: Demand = { spares: 1, ms: 60_000 };
/** The next save may come before one new spare has started. */
const SAVING: Demand = { spares: 2, ms: 120_000 };
/** An author thinks between saves. */
const EDITING: Demand = { spares: 1, ms: 30 * 60_000 };

/** Decides when spare processes are worth their memory. A host at rest has none. */
export class Spares {
  readonly #pool: ProcessPool;
  readonly #standard: Launch;
  readonly #isLongLived: boolean;
  #hasBegun = false;

  constructor(pool: ProcessPool, standard: Launch, isLongLived: boolean) {
    this.#pool = pool;
    this.#standard = standard;
    this.#isLongLived = isLongLived;
  }

  /** Not before the first list has had its answer, which the start of a spare would hold up. */
  begin(): void {
    this.#hasBegun = true;
    this.onUse();
  }

  onUse(): void {
    if (this.#hasBegun) this.#pool.expect(this.#standard, IN_USE);
  }

  /** A plugin has been given a process. */
  onStart(version: Version): void {
    this.#expect(version, [IN_USE]);
  }

  onSave(version: Version): void {
    this.#expect(version, [SAVING, EDITING]);
  }

  /** The next version most likely runs as the current one does. */
  rouse(current: Version | undefined): void {
    this.#pool.rouse(current?.parts.launch ?? this.#standard);
  }

  #expect({ parts }: Version, demands: Demand[]): void {
    if (!this.#isLongLived || parts.isInspected) return;
    for (const demand of demands) this.#pool.expect(parts.launch, demand);
  }
}
