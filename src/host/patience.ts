/** How long a list waits for one plugin's own code, or its downloads. Clients are told when it does arrive. */
const PATIENCE_MS = 2000;

/** Lets those who wait for many plugins stop waiting for a slow one. */
export class Patience {
  readonly #waiters = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;
  #isSpent = false;

  /** Resolves with `work`, or earlier if patience runs out. */
  race(work: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#isSpent) resolve();
      this.#waiters.add(resolve);
      work.then(resolve, reject).finally(() => this.#waiters.delete(resolve));
    });
  }

  start(): void {
    this.#timer ??= setTimeout(() => this.giveUp(), PATIENCE_MS);
  }

  giveUp(): void {
    this.#isSpent = true;
    for (const resolve of this.#waiters) resolve();
  }

  /** A later save may be quick where the one before it was slow. */
  renewIf(hasNews: () => boolean): void {
    if (!this.#isSpent || !hasNews()) return;
    this.reset();
    this.start();
  }

  reset(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isSpent = false;
  }
}
