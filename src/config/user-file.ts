/** Editing a file that a person keeps, so that all but the edit stays as they saved it. */
import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, type JSONPath, modify, parseTree } from "jsonc-parser";
import { Inputs } from "./inputs.ts";
import { replaceFile } from "./state-dir.ts";

const BOM = "\uFEFF";

/** Without its byte order mark, and empty if there is no such file. Throws `FILE_UNREADABLE`. */
export function readUserFile(path: string): string {
  return new Inputs().readText(path) ?? "";
}

/** Keeps the file's link, mode and byte order mark. */
export function saveUserFile(path: string, text: string): void {
  if (existsSync(path)) {
    const bom = readFileSync(path, "utf8").startsWith(BOM) ? BOM : "";
    replaceFile(realpathSync(path), bom + text, statSync(path).mode);
  } else {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text);
  }
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

/** Sets a key, or inserts an item, in JSON that may have comments or be nothing but those. */
export function withJsonValue(text: string, path: JSONPath, value: unknown): string {
  const eol = lineEndOf(text);
  const source = parseTree(text) ? text : `${`${text}${eol}{}`.trimStart()}${eol}`;
  const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? "  ";
  const edits = modify(source, path, value, {
    formattingOptions: { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol },
    // Added last, it would take over a comment that ends its neighbour's line.
    getInsertionIndex: () => 0,
    isArrayInsertion: true,
  });
  return applyEdits(source, edits);
}
