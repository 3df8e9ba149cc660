import { join } from "node:path";
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from "./paths.ts";
import { readConfig } from "./read.ts";
import { readUserFile, saveUserFile, withJsonValue } from "./user-file.ts";

export type Switch = { plugin: string } | { list: "disabledTools" | "disabledGroups"; name: string };

/**
 * Switches something on or off, keeping the file's comments and layout. It edits the local file if asked
 * to, or if that is where the setting is decided. Gives the file that it chose.
 */
export function setEnabled(projectRoot: string, target: Switch, enabled: boolean, isLocal: boolean): string {
  const config = readConfig(projectRoot);
  const path = "plugin" in target ? ["plugins", target.plugin, "enabled"] : [target.list];
  const read = (file: string): string => readUserFile(join(projectRoot, file));
  const file = isLocal || nodeAt(read(LOCAL_CONFIG_FILE), path) ? LOCAL_CONFIG_FILE : CONFIG_FILE;
  let text = read(file);
  if ("plugin" in target) {
    text = withJsonValue(text, path, enabled);
  } else {
    const names = config[target.list];
    if (names.includes(target.name) !== enabled) return file;
    // A local list replaces the shared one, so it starts as a copy.
    if (!nodeAt(text, path)) text = withJsonValue(text, path, names);
    text = enabled ? withoutItem(text, path, target.name) : withJsonValue(text, [...path, 0], target.name);
  }
  saveUserFile(join(projectRoot, file), text);
  return file;
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, path);
}

/** Takes every copy of `name` out of a list. jsonc-parser's `modify` would take the comments around it too. */
function withoutItem(text: string, list: JSONPath, name: string): string {
  const item = nodeAt(text, list)?.children?.find(({ value }) => value === name);
  if (!item) return text;
  const rest = text.slice(item.offset + item.length).replace(/^((?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*),[ ]?/, "$1");
  return withoutItem(text.slice(0, item.offset) + rest, list, name);
}
