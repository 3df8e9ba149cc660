import { SAVE_GRACE_MS, statFile } from "../config/inputs.ts";

/** Tells a save's first write from the truncation before it, its later chunks, and a mere read. */
export function firstWriteFilter(): (path: string) => boolean {
  let lastSaveMs = 0;
  return (path) => {
    const stats = statFile(path);
    if (!stats?.size || stats.mtimeMs < lastSaveMs + SAVE_GRACE_MS) return false;
    lastSaveMs = stats.mtimeMs;
    return true;
  };
}
