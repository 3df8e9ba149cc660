import { randomUUID } from "node:crypto";
import { statePath, writeStateFile } from "../config/state-dir.ts";
import { readText } from "./machine.ts";

const FILE = "reconnect";

/** Lets every host of this project, in whichever process, try once more an editor that refused it. */
export function requestReconnect(projectRoot: string): void {
  writeStateFile(projectRoot, FILE, randomUUID());
}

/** Returns a test of whether the user has asked to reconnect since this moment. */
export function watchForReconnect(projectRoot: string): () => boolean {
  const file = statePath(projectRoot, FILE);
  const before = readText(file);
  // Deleting the state folder is not a request.
  return () => (readText(file) ?? before) !== before;
}
