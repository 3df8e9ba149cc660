import { Buffer } from "node:buffer";
import { isAbsolute, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  decodedMap,
  decodedMappings,
  type EncodedSourceMap,
  encodedMap,
  originalPositionFor,
  presortedDecodedMap,
  TraceMap,
} from "@jridgewell/trace-mapping";
import type { SourceLocation } from "../api/fault.ts";
import { displayPath } from "../config/paths.ts";
import type { Bundle } from "./bundle.ts";

const parsed = new WeakMap<Bundle, TraceMap>();

/** Where a bundle would stand if it were written. Its map names the sources from there. */
export function bundlePath(projectRoot: string): string {
  return join(projectRoot, "bundle.js");
}

/** Parsed at the first error, so that a plugin that works never pays for it. */
function traceMap(projectRoot: string, bundle: Bundle): TraceMap {
  const known = parsed.get(bundle);
  if (known) return known;
  const map: EncodedSourceMap = JSON.parse(bundle.sourceMap);
  // A file that esbuild was handed as text is named by its path, where a URL is due.
  const sources = map.sources.map((source) =>
    source && isAbsolute(source) ? pathToFileURL(source).href : source,
  );
  const traced = new TraceMap({ ...map, sources }, pathToFileURL(bundlePath(projectRoot)).href);
  for (const segment of decodedMappings(traced)[0] ?? []) {
    const before = bundle.insertions?.filter(({ column }) => column <= segment[0]) ?? [];
    for (const { length } of before) segment[0] += length;
  }
  parsed.set(bundle, traced);
  return traced;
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

/** The bundle with its map inside, naming the author's files in full, for a debugger. */
export function withInlineMap(projectRoot: string, bundle: Bundle): string {
  const traced = traceMap(projectRoot, bundle);
  const map = encodedMap(
    presortedDecodedMap({
      ...decodedMap(traced),
      mappings: [...decodedMappings(traced)],
      sources: traced.resolvedSources,
    }),
  );
  const encoded = Buffer.from(JSON.stringify(map)).toString("base64");
  // Not one template: minified, that starts a line of our own bundle with the comment, and Deno cuts it off.
  return [bundle.code, `//# sourceMappingURL=data:application/json;base64,${encoded}`].join("\n");
}
