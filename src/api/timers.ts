/** A timer any longer than this fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
