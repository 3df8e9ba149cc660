import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from "jsonc-parser";
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from "./paths.ts";
import { readConfig } from "./read.ts";
import { replaceFile } from "./state-dir.ts";

export type Switch = { plugin: string } | { list: "disabledTools" | "disabledGroups"; name: string };

/**
 * Switches something on or off, keeping the file's comments and layout. It edits the local file if asked
 * to, or if that is where the setting is decided. Gives the file that it chose.
 */
export function setEnabled(projectRoot: string, target: Switch, enabled: boolean, isLocal: boolean): string {
  const config = readConfig(projectRoot);
  const path = "plugin" in target ? ["plugins", target.plugin, "enabled"] : [target.list];
  const file =
    isLocal || new ConfigText(join(projectRoot, LOCAL_CONFIG_FILE)).has(path)
      ? LOCAL_CONFIG_FILE
      : CONFIG_FILE;
  const text = new ConfigText(join(projectRoot, file));
  if ("plugin" in target) {
    text.set(path, enabled);
  } else {
    const names = config[target.list];
    if (names.includes(target.name) !== enabled) return file;
    // A local list replaces the shared one, so it starts as a copy.
    if (!text.has(path)) text.set(path, names);
    if (!enabled) text.set([...path, 0], target.name);
    for (let index = names.length - 1; index >= 0; index--) {
      if (names[index] === target.name) text.removeItem([...path, index]);
    }
  }
  text.save();
  return file;
}

class ConfigText {
  readonly #path: string;
  #text: string;

  constructor(path: string) {
    this.#path = existsSync(path) ? realpathSync(path) : path;
    this.#text = existsSync(path) ? readFileSync(path, "utf8") : "{}\n";
    if (!parseTree(this.#text)) this.#text += "\n{}\n";
  }

  has(path: JSONPath): boolean {
    const tree = parseTree(this.#text);
    return tree !== undefined && findNodeAtLocation(tree, path) !== undefined;
  }

  set(path: JSONPath, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.#text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    // First, so that a comment after the last entry stays with that entry.
    const edits = modify(this.#text, path, value, {
      formattingOptions,
      getInsertionIndex: () => 0,
      isArrayInsertion: true,
    });
    this.#text = applyEdits(this.#text, edits);
  }

  /** `modify` would take the comments around the item with it. */
  removeItem(path: JSONPath): void {
    const tree = parseTree(this.#text);
    const item = tree && findNodeAtLocation(tree, path);
    if (!item) return;
    const rest = this.#text
      .slice(item.offset + item.length)
      .replace(/^((?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*),[ ]?/, "$1");
    this.#text = this.#text.slice(0, item.offset) + rest;
  }

  save(): void {
    mkdirSync(dirname(this.#path), { recursive: true });
    replaceFile(this.#path, this.#text, statSync(this.#path, { throwIfNoEntry: false })?.mode);
  }
}
