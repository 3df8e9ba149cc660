import { readFileSync, statSync } from "node:fs";
import { resolvePath } from "../config/paths.ts";
import type { CodeFrame } from "./messages.ts";

const LINES_AROUND = 2;
const WIDTH = 120;
const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** The place in what `formatFault` writes. A plugin can write the same, so only source files qualify. */
const FAULT_PLACE = /^[A-Z_]+: (.{1,500}?\.(?:[cm]?[jt]sx?|json)):(\d+)(?::(\d+))?: /gm;

/**
 * The source around the last fault that `text` names. In a stale result that is the load error, and the only
 * one whose lines are still those on disk.
 */
export function frameOf(projectRoot: string, text: string): CodeFrame | undefined {
  const [, file, lineText, columnText = "1"] = [...text.matchAll(FAULT_PLACE)].at(-1) ?? [];
  if (file === undefined) return undefined;
  const [line, column] = [Number(lineText), Number(columnText)];
  const source = readLines(resolvePath(projectRoot, file));
  const culprit = source[line - 1];
  if (culprit === undefined) return undefined;
  const firstLine = Math.max(1, line - LINES_AROUND);
  // On a long line, the window follows the fault.
  const start = column > WIDTH ? column - WIDTH / 2 : 0;
  const lines = source
    .slice(firstLine - 1, line + LINES_AROUND)
    .map((one) => one.slice(start, start + WIDTH));
  while (lines.at(-1) === "" && firstLine + lines.length - 1 > line) lines.pop();
  const indent = culprit
    .slice(start, column - 1)
    .replace(/[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, "\u3000")
    .replace(/[^\t\u3000]/gu, " ");
  return { file, line, column, firstLine, lines, indent };
}

function readLines(path: string): string[] {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return [];
    return new TextDecoder().decode(readFileSync(path)).split(/\r\n?|\n/);
  } catch {
    return [];
  }
}
