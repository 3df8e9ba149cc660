import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";

/** A path in `.toolbay/`, where everything is disposable. */
export function statePath(projectRoot: string, ...parts: string[]): string {
  return join(projectRoot, ".toolbay", ...parts);
}

/** Makes a folder in `.toolbay/`, which ignores itself in git. */
export function makeStateDir(projectRoot: string, name = ""): void {
  // A late write must not bring back a project that was deleted.
  if (!existsSync(projectRoot)) throw new Error(`${projectRoot} does not exist`);
  mkdirSync(statePath(projectRoot, name), { recursive: true });
  const ignore = statePath(projectRoot, ".gitignore");
  if (!existsSync(ignore)) replaceFile(ignore, "*\n");
}

/** Writes an owner-only file in `.toolbay/`. Other hosts see all of it or none. */
export function writeStateFile(projectRoot: string, name: string, text: string): void {
  makeStateDir(projectRoot, dirname(name));
  replaceFile(statePath(projectRoot, name), text, 0o600);
}

/** Writes beside the file and renames, so that a full disk or a kill leaves the old text whole. */
export function replaceFile(path: string, text: string, mode?: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
