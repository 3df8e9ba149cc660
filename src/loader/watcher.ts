import { normalize, resolve } from "node:path";
import { type FSWatcher, watch } from "chokidar";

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
  readonly #foldersByOwner = new Map<unknown, Set<string>>();
  readonly #watches = new Map<string, { watcher: FSWatcher; owners: number }>();

  constructor(listener: WatchListener) {
    this.#listener = listener;
  }

  /** Replaces the folders that are watched for `owner`. */
  watch(owner: unknown, folders: Iterable<string>): void {
    const before = this.#foldersByOwner.get(owner) ?? [];
    const after = new Set(folders);
    for (const folder of after) this.#retain(folder);
    for (const folder of before) this.#release(folder);
    if (after.size > 0) this.#foldersByOwner.set(owner, after);
    else this.#foldersByOwner.delete(owner);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#watches.values(), ({ watcher }) => watcher.close()));
  }

  #retain(folder: string): void {
    const held = this.#watches.get(folder) ?? { watcher: this.#open(folder), owners: 0 };
    held.owners++;
    this.#watches.set(folder, held);
  }

  #release(folder: string): void {
    const held = this.#watches.get(folder);
    if (!held || --held.owners > 0) return;
    this.#watches.delete(folder);
    void held.watcher.close();
  }

  /** A watch that began on a missing folder sees it appear, but not what later happens inside. */
  #reopen(folder: string): void {
    const held = this.#watches.get(folder);
    if (!held) return;
    void held.watcher.close();
    held.watcher = this.#open(folder);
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
