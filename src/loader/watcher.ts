import { type FSWatcher, watch as watchNatively } from "node:fs";
import { normalize, resolve } from "node:path";
import { watch } from "chokidar";
import { Dependants } from "./dependants.ts";

interface Watch {
  close(): Promise<void>;
}

interface WatchListener {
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
  readonly #watches = new Map<string, Watch>();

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

  #open(folder: string): Watch {
    const { onPath, onTouch, onReady, onError } = this.#listener;
    const touches = watchTouches(folder, onTouch);
    const changes = watch(folder, {
      depth: 0,
      ignoreInitial: true,
      atomic: false,
      ignorePermissionErrors: true,
    })
      .on("all", (event, path) => onPath(normalize(path), event.endsWith("Dir")))
      .on("addDir", (path) => normalize(path) === folder && this.#reopen(folder))
      .on("ready", onReady)
      .on("error", onError);
    return {
      close() {
        touches?.close();
        return changes.close();
      },
    };
  }
}

/** Not chokidar's `raw` event, whose listeners take turns with its own work. chokidar reports any failure. */
function watchTouches(folder: string, onTouch: WatchListener["onTouch"]): FSWatcher | undefined {
  try {
    const watcher = watchNatively(folder, (_event, name) => name && onTouch(resolve(folder, name)));
    return watcher.on("error", () => watcher.close());
  } catch {
    return undefined;
  }
}
