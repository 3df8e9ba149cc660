/**
 * Runs `task` one run at a time. Each caller waits for a run that starts after its call, so it never gets
 * an answer older than its question, and callers that arrive together share one run.
 */
export function coalesce(task: () => Promise<void> | void): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  const run = (): Promise<void> | void => {
    waiting = undefined;
    return task();
  };
  return () => {
    waiting ??= last.then(run, run);
    last = waiting;
    return waiting;
  };
}
