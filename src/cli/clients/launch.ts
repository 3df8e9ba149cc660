/** The command with which a client starts this installation. It never fetches a package by name. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import process from "node:process";
import { packagePath } from "../../config/package-path.ts";
import { ancestors, isInside } from "../../config/paths.ts";
import { HOST_RUNTIME, onPath } from "../../runner/executables.ts";
import type { Client } from "./catalog.ts";

export type Launch = { command: string; args: string[] };

/** The build finds esbuild in node_modules, whatever config lies around it. The source needs its own deno.json. */
const AS_NODE_PACKAGE = ["--no-config", "--no-lock", "--node-modules-dir=manual"];

export function launchFor(client: Client, projectRoot: string): Launch {
  const project = client.projectVariable ?? projectRoot;
  const { command, args } = thisInstallation(projectRoot, project);
  const isRelative = client.projectEnv && args[0]?.startsWith(project);
  const finder = isRelative ? ["-e", startFrom(`process.env.${client.projectEnv}`)] : [];
  return { command, args: [...finder, ...args, "serve", "--project", project] };
}

/** Code for `node -e` that runs the script named after it, taking a relative path from `folder`. */
function startFrom(folder: string): string {
  return `import(url.pathToFileURL(path.resolve(${folder}??'.',process.argv.splice(1,1)[0])))`;
}

/** The command without its words. `project` is how it may name the project's folder. */
export function thisInstallation(projectRoot: string, project: string): Launch {
  const script = realpathSync.native(process.argv[1] as string);
  const installed = packageFromProject(projectRoot);
  const isDeno = HOST_RUNTIME === "deno";
  const isGlobal = onClientPath("toolbay").some((path) => realpathSync.native(path) === script);
  if (!installed && !isDeno && isGlobal) return { command: "toolbay", args: [] };

  const command = onClientPath(HOST_RUNTIME).length > 0 ? HOST_RUNTIME : process.execPath;
  const path = installed
    ? `${project}/${portable(join(installed, relative(packagePath(), script)))}`
    : script;
  const run = isDeno ? ["run", "-A", ...(script.endsWith(".ts") ? [] : AS_NODE_PACKAGE)] : [];
  return { command, args: [...run, path] };
}

/** Whether a launch names a path that another machine will not have. */
export function isPersonal({ command, args }: Launch): boolean {
  return [command, ...args].some((part) => isAbsolute(part));
}

/** The way from the project to this package, if every clone of the project has the same one. */
export function packageFromProject(projectRoot: string): string | undefined {
  const root = realpathSync.native(packagePath());
  // A package manager's link is stable, while the folder behind it is named for a version.
  const link = ancestors(projectRoot)
    .map((dir) => join(dir, "node_modules", "toolbay"))
    .find((path) => existsSync(path) && realpathSync.native(path) === root);
  const found = link ?? (isInside(projectRoot, root) ? root : undefined);
  return found && (portable(relative(projectRoot, found)) || ".");
}

/** A program's copies on PATH, less those that npm puts there for one command: a client will not have them. */
export function onClientPath(program: string, extensions?: string[]): string[] {
  return onPath(program, extensions).filter((path) => !dirname(path).endsWith(join("node_modules", ".bin")));
}

function portable(path: string): string {
  return path.replaceAll(sep, "/");
}
