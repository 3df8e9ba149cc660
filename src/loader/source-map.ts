import { Buffer } from "node:buffer";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { SourceLocation } from "../api/fault.ts";
import { displayPath } from "../config/paths.ts";
import type { Bundle } from "./bundle.ts";
import type { Built } from "./esbuild-service.ts";

const parsed = new WeakMap<Bundle, TraceMap>();

/** Parsed at the first error, so that a plugin that works never pays for it. */
function traceMap(projectRoot: string, bundle: Bundle): TraceMap {
  const map =
    parsed.get(bundle) ?? new TraceMap(bundle.sourceMap, pathToFileURL(join(projectRoot, "bundle.js")).href);
  parsed.set(bundle, map);
  return map;
}

/** The place in the author's files for a line and column of the bundle. */
export function originalLocation(
  projectRoot: string,
  bundle: Bundle,
  [line, column]: [number, number],
): SourceLocation | undefined {
  if (!(line >= 1 && column >= 1)) return undefined;
  const found = originalPositionFor(traceMap(projectRoot, bundle), { line, column: column - 1 });
  if (!found.source?.startsWith("file:")) return undefined;
  return {
    file: displayPath(projectRoot, fileURLToPath(found.source)),
    line: found.line,
    column: found.column + 1,
  };
}

/** For code that esbuild was handed as text. A URL as `sourcefile` would put its escapes into a default export's name. */
export function withSource(built: Built, path: string): Built {
  const sourceMap = JSON.stringify({ ...JSON.parse(built.sourceMap), sources: [pathToFileURL(path).href] });
  return { ...built, sourceMap };
}

/** The bundle with its map inside, naming the author's files in full, for a debugger. */
export function withInlineMap(projectRoot: string, bundle: Bundle): string {
  const map = { ...JSON.parse(bundle.sourceMap), sources: traceMap(projectRoot, bundle).resolvedSources };
  const encoded = Buffer.from(JSON.stringify(map)).toString("base64");
  // Not one template: minified, that starts a line of our own bundle with the comment, and Deno cuts it off.
  return [bundle.code, `//# sourceMappingURL=data:application/json;base64,${encoded}`].join("\n");
}
