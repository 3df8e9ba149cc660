import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

// The bundle's files lie directly in dist/, one folder higher than this one does in src/.
const ROOT = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url));

/** A path in toolbay's own package, wherever that is installed. */
export function packagePath(path = "."): string {
  return resolve(ROOT, path);
}
