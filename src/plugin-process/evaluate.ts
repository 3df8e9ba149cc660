/** Runs a bundle from memory, which needs no writable disk and no read permission. */
import { Buffer } from "node:buffer";
import process from "node:process";
import { link } from "./link.ts";
import { BUNDLE_NAME } from "./messages.ts";

const IMPORTER = "data:text/javascript,export default (url) => import(url)";

let importCount = 0;

/** Gives what the bundle exports. */
export async function evaluate(code: string): Promise<object> {
  // The count keeps equal bundles apart.
  const source = `${code}\n//${++importCount}\n//# sourceURL=${BUNDLE_NAME}`;
  if (process.versions.deno) {
    // Deno's cache keeps every URL that it has imported, and a data URL would hold the whole bundle.
    // A file in `node_modules`, as this one may be, cannot import a blob itself.
    const { default: load } = await import(IMPORTER);
    return await load(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  }
  const run = await link(code);
  return await (run?.() ?? import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`));
}
