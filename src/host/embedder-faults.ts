import { fileURLToPath } from "node:url";
import { type SourceLocation, ToolbayError } from "../api/fault.ts";
import { packagePath } from "../config/package-path.ts";
import { displayPath, isInside, NODE_MODULES } from "../config/paths.ts";
import { describeThrown } from "../plugin-process/thrown.ts";

const FRAME = /^ +at (?:async )?(?:.*? \()??((?:file:|\/|\\\\|[A-Za-z]:[/\\]).*):(\d+):(\d+)\)?$/gm;

/** What an embedder's tool threw, with its place. That code has no bundle, so its stack names its own files. */
export function locateThrown(projectRoot: string, thrown: unknown): ToolbayError {
  const fault = describeThrown(thrown, "TOOL_FAILED");
  const ours = [packagePath("dist"), packagePath("src")];
  const frames = framesOf(thrown).filter(({ file }) => !ours.some((dir) => isInside(dir, file)));
  const frame = frames.find(({ file }) => !file.includes(NODE_MODULES)) ?? frames[0];
  if (frame) fault.location ??= { ...frame, file: displayPath(projectRoot, frame.file) };
  return new ToolbayError(fault);
}

function framesOf(thrown: unknown): SourceLocation[] {
  const stack = thrown instanceof Error ? `${thrown.stack}` : "";
  return Array.from(stack.matchAll(FRAME), ([, place = "", line, column]) => ({
    file: place.startsWith("file:") ? fileURLToPath(place) : place,
    line: Number(line),
    column: Number(column),
  }));
}
