import type { Endpoint, Obstacle } from "./adapter.ts";

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 1000;

/** Endpoints that turned us away, so that polling neither floods an editor nor keeps starting a program. */
export class Setbacks {
  readonly #byKind = new Map<string, { key: string; obstacle: Obstacle; at: number; count: number }>();

  add({ kind, key }: Endpoint, obstacle: Obstacle): void {
    const last = this.#byKind.get(kind);
    this.#byKind.set(kind, { key, obstacle, at: Date.now(), count: last?.key === key ? last.count + 1 : 0 });
  }

  /** What stood in the way, if it is too soon to try again. The pause doubles with each failure. */
  recall({ kind, key, idlePauseMs }: Endpoint, isUrgent: boolean): Obstacle | undefined {
    const last = this.#byKind.get(kind);
    if (last?.key !== key) return undefined;
    const longestPauseMs = (!isUrgent && idlePauseMs) || LONGEST_PAUSE_MS;
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** last.count, longestPauseMs);
    return Date.now() - last.at < pauseMs ? last.obstacle : undefined;
  }

  forget({ kind }: Endpoint): void {
    this.#byKind.delete(kind);
  }
}
