import { relative } from "node:path";
import process from "node:process";
import { findProjectRoot, isInside } from "../../config/paths.ts";
import { HOST_RUNTIME } from "../../runner/executables.ts";
import { packageFromProject, thisInstallation } from "../clients/launch.ts";

/** What the user can paste, in this folder, to run this installation on the project. It fetches nothing. */
export function commandToType(root: string, words: string[]): string {
  const project = findProjectRoot() === root ? [] : ["--project", root];
  return [...start(root), ...words, ...project].map(quote).join(" ");
}

function start(root: string): string[] {
  const isDependency = packageFromProject(root)?.endsWith("node_modules/toolbay");
  if (isDependency && HOST_RUNTIME === "node" && isInside(root, process.cwd())) {
    return ["npx", "--no-install", "toolbay"];
  }
  const { command, args } = thisInstallation(root, relative(process.cwd(), root) || ".");
  return [command, ...args];
}

function quote(word: string): string {
  if (/^[\p{L}\p{N}_./:=@-]+$/u.test(word)) return word;
  if (process.platform === "win32") return `"${word.replaceAll('"', '\\"')}"`;
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
