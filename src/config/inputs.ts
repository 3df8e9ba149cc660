import { hash } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, ToolbayError } from "../api/fault.ts";

/** Editors truncate and then write, or rename over the file. A save looks broken for less than this. */
export const SAVE_GRACE_MS = 100;

/** File times are coarse (Deno gives ctime in seconds), so they prove nothing about a write this recent. */
const RACY_MS = 2000;

/** `null`: there was no file. `true`: there was one, and only that mattered. */
type Stamp = null | true | { times: number[]; digest: string; isRacy: boolean };

export type Stamps = [path: string, stamp: Stamp][];

/** What one pass over many plugins has seen, so that it looks at each shared file once. */
export type Glance = Map<string, Stats | undefined>;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function digest(data: string | Uint8Array): string {
  return hash("sha1", data);
}

/** Whether some file was read too soon after its save for its times to be trusted. */
export function isRacy(stamps: Stamps): boolean {
  return stamps.some(([, stamp]) => typeof stamp === "object" && stamp?.isRacy);
}

/** Reads files and remembers what it saw, the missing ones too, so that it can tell when any has changed. */
export class Inputs {
  #stamps = new Map<string, Stamp>();
  #bytesRead = 0;

  stamps(): Stamps {
    return [...this.#stamps];
  }

  /** Starts from what was seen at another time. False, and still empty, if the files have changed since. */
  adopt(stamps: Stamps, glance?: Glance): boolean {
    this.#stamps = new Map(stamps);
    if (!this.changed(glance)) return true;
    this.#stamps.clear();
    return false;
  }

  /** The files that were there. */
  found(): string[] {
    return this.stamps().flatMap(([path, stamp]) => (stamp ? [path] : []));
  }

  isFile(path: string): boolean {
    const found = isFile(path);
    if (!this.#stamps.has(path)) this.#stamps.set(path, found || null);
    return found;
  }

  read(path: string): Uint8Array | undefined {
    const { bytes, stamp } = readStamped(path);
    // The first reading stands: if a second one differs, the file has changed under whoever read it.
    const isFirst = this.#isUnread(path);
    if (isFirst) this.#stamps.set(path, stamp);
    if (bytes instanceof Error) throw unreadable(path, messageOf(bytes), "Check the file's permissions.");
    if (isFirst) this.#bytesRead += bytes?.length ?? 0;
    return bytes;
  }

  readText(path: string): string | undefined {
    const bytes = this.read(path);
    try {
      return bytes && utf8.decode(bytes);
    } catch {
      throw unreadable(path, "The file is not UTF-8 text", "Save it again with the encoding UTF-8.");
    }
  }

  /** How many bytes will have been read once `path` has. A file that proves too large is still an input. */
  sizeWith(path: string): number {
    const stats = this.#isUnread(path) ? statFile(path) : undefined;
    if (stats) this.#stamps.set(path, { times: timesOf(stats), digest: "", isRacy: false });
    return this.#bytesRead + (stats?.size ?? 0);
  }

  hasEmptyFile(): boolean {
    return this.stamps().some(([, stamp]) => typeof stamp === "object" && stamp?.times[0] === 0);
  }

  changed(glance?: Glance): boolean {
    for (const path of this.#stamps.keys()) {
      if (glance && !glance.has(path)) glance.set(path, statFile(path));
      if (this.#differs(path, glance ? glance.get(path) : statFile(path))) return true;
    }
    return false;
  }

  async changesWithin(ms: number): Promise<boolean> {
    for (const end = Date.now() + ms; Date.now() < end; await delay(5)) {
      if (this.changed()) return true;
    }
    return this.changed();
  }

  #isUnread(path: string): boolean {
    const stamp = this.#stamps.get(path);
    return stamp === undefined || stamp === true || stamp?.digest === "";
  }

  #differs(path: string, stats: Stats | undefined): boolean {
    const stamp = this.#stamps.get(path);
    if (!stamp || !stats) return Boolean(stamp) !== Boolean(stats);
    if (stamp === true) return false;
    // Unread, since it may have grown past any limit.
    if (stats.size !== stamp.times[0]) return true;
    if (!stamp.isRacy && timesOf(stats).every((time, index) => time === stamp.times[index])) return false;
    const current = this.#isUnread(path) ? null : readStamped(path).stamp;
    if (current?.digest !== stamp.digest) return true;
    this.#stamps.set(path, current);
    return false;
  }
}

/** Undefined for a folder, and for whatever cannot be reached. */
export function statFile(path: string): Stats | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statFile(path) !== undefined;
}

function timesOf({ size, mtimeMs, ctimeMs, ino }: Stats): number[] {
  return [size, mtimeMs, ctimeMs, ino];
}

function readStamped(path: string): { bytes?: Uint8Array | Error; stamp: Exclude<Stamp, true> } {
  const now = Date.now();
  const stats = statFile(path);
  if (!stats) return { stamp: null };
  const times = timesOf(stats);
  try {
    const bytes = readFileSync(path);
    const age = now - Math.max(stats.mtimeMs, stats.ctimeMs);
    return { bytes, stamp: { times, digest: digest(bytes), isRacy: age < RACY_MS } };
  } catch (error) {
    return { bytes: error as Error, stamp: { times, digest: "unreadable", isRacy: true } };
  }
}

function unreadable(file: string, message: string, hint: string): ToolbayError {
  return new ToolbayError({ code: "FILE_UNREADABLE", message, hint, location: { file } });
}
