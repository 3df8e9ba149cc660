import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ContentBlock, type ToolResult, textBlock, textOf } from "../api/content.ts";
import { messageOf } from "../api/fault.ts";
import { makeStateDir, statePath } from "../config/state-dir.ts";

const MAX_RESULT_BYTES = 8 * 1024 * 1024;
const KEPT_FILES = 20;
const PREVIEW_LENGTH = 4000;
/** The most bytes that JSON takes for one character. */
const WORST_ESCAPE = 6;

let fallbackDir: string | undefined;

export function isOversized(result: ToolResult): boolean {
  const copies = result.structuredContent ? 2 : 1;
  const length = result.content.reduce((sum, block) => sum + lengthOf(block), 0) * copies;
  return (
    length * WORST_ESCAPE > MAX_RESULT_BYTES && Buffer.byteLength(JSON.stringify(result)) > MAX_RESULT_BYTES
  );
}

function lengthOf(block: ContentBlock): number {
  return block.type === "text" ? block.text.length + 10 : JSON.stringify(block).length;
}

/** Writes a result whole to a file, and gives its start and the path. Clients drop a connection over less. */
export async function spill(projectRoot: string, name: string, result: ToolResult): Promise<ToolResult> {
  const isOneText = result.content.length === 1 && result.content[0]?.type === "text";
  const whole = isOneText ? textOf(result) : JSON.stringify(result);
  const fileName = `${Date.now()}-${name}-${randomUUID().slice(0, 8)}.${isOneText ? "txt" : "json"}`;
  const save = async (makeDir: () => string): Promise<string> => {
    const path = join(withRoom(makeDir()), fileName);
    await writeFile(path, whole, { mode: 0o600 }).catch((error) => {
      rmSync(path, { force: true });
      throw error;
    });
    return path;
  };
  // The project may be read-only, or its disk full.
  const { fate, isLost } = await save(() => resultsDir(projectRoot))
    .catch(() => save(temporaryDir))
    .then(
      (path) => ({ fate: `all of it is in ${path}`, isLost: false }),
      (error) => ({ fate: `the rest could not be saved: ${messageOf(error)}`, isLost: true }),
    );
  const note = `${name} ran, and its result is over ${MAX_RESULT_BYTES >> 20} MiB. That was its start; ${fate}`;
  // A client rejects a success that lacks the structured content which the tool's schema promises.
  const isError = isLost || result.isError || result.structuredContent !== undefined;
  const preview = (textOf(result) || whole).slice(0, PREVIEW_LENGTH).replace(/\p{Surrogate}$/u, "");
  return { content: [textBlock(preview), textBlock(note)], ...(isError && { isError }) };
}

function resultsDir(projectRoot: string): string {
  makeStateDir(projectRoot, "results");
  return statePath(projectRoot, "results");
}

function temporaryDir(): string {
  if (fallbackDir === undefined || !existsSync(fallbackDir))
    fallbackDir = mkdtempSync(join(tmpdir(), "toolbay-"));
  return fallbackDir;
}

function withRoom(dir: string): string {
  for (const old of readdirSync(dir)
    .sort()
    .slice(0, 1 - KEPT_FILES))
    rmSync(join(dir, old), { force: true });
  return dir;
}
