import { normalize, resolve } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { Dependants } from "./dependants.ts";

export interface WatchListener {
  /** A file or folder directly inside a watched folder changed, or that folder itself came or went. */
  onPath(path: string, isFolder: boolean): void;
  /** The system's own word of a path. It comes ahead of `onPath`, if at all, and may mean anything. */
  onTouch(path: string): void;
  /** A new watch has begun: whatever happened before it was not reported. */
  onReady(): void;
  onError(error: unknown): void;
}

/**
 * Watches single folders, never trees: one recursive watch on a Unity project would take in `Library` and
 * use up the system's watches. A folder may be missing, and is picked up when it appears.
 */
export class FolderWatcher {
  readonly #listener: WatchListener;
  readonly #owners = new Dependants<unknown>();
  readonly #watches = new Map<string, FSWatcher>();

  constructor(listener: WatchListener) {
    this.#listener = listener;
  }

  /** Replaces the folders that are watched for `owner`. */
  watch(owner: unknown, folders: string[]): void {
    const before = this.#owners.set(owner, folders);
    for (const folder of folders)
      if (!this.#watches.has(folder)) this.#watches.set(folder, this.#open(folder));
    for (const folder of before) if (!this.#owners.has(folder)) this.#drop(folder);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#watches.values(), (watcher) => watcher.close()));
  }

  #drop(folder: string): void {
    void this.#watches.get(folder)?.close();
    this.#watches.delete(folder);
  }

  /** A watch that began on a missing folder sees it appear, but not what later happens inside. */
  #reopen(folder: string): void {
    if (!this.#watches.has(folder)) return;
    this.#drop(folder);
    this.#watches.set(folder, this.#open(folder));
  }

  #open(folder: string): FSWatcher {
    const { onPath, onTouch, onReady, onError } = this.#listener;
    return watch(folder, { depth: 0, ignoreInitial: true, atomic: false, ignorePermissionErrors: true })
      .on("raw", (_event, name) => name && onTouch(resolve(folder, name)))
      .on("all", (event, path) => onPath(normalize(path), event.endsWith("Dir")))
      .on("addDir", (path) => normalize(path) === folder && this.#reopen(folder))
      .on("ready", onReady)
      .on("error", onError);
  }
}
