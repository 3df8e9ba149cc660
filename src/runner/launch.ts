import process from "node:process";
import { ToolbayError } from "../api/fault.ts";
import { digest } from "../config/inputs.ts";
import { type PluginSettings, unrestrictedSettings } from "../config/plugin-settings.ts";
import { denoArguments, denoEnvironment } from "./deno.ts";
import { type DenoFiles, fileFlags } from "./deno-files.ts";
import { findDeno, findNode, HOST_RUNTIME, type Runtime } from "./executables.ts";
import type { Program } from "./program.ts";

/** What a plugin's code asks of its process. */
export interface Needs {
  usesDenoGlobal: boolean;
  remoteImports: string[];
  packageRoots: string[];
  denoFiles?: DenoFiles;
  importMap?: string;
  preload?: { urls: string[]; version: string };
}

export interface Site {
  projectRoot: string;
  program: Program;
  denoPath: string | undefined;
}

/** How to start a process. Two plugins whose launches have the same key can take the same spare. */
export interface Launch {
  key: string;
  runtime: Runtime;
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  denoFiles: DenoFiles;
  /** The same without its preloads. A process of that serves as well, only later. */
  plain?: Launch;
}

/** The launch of a plugin that asks for nothing special. */
export function standardLaunch(site: Site): Launch {
  const settings = unrestrictedSettings({});
  return planLaunch(site, settings, { usesDenoGlobal: false, remoteImports: [], packageRoots: [] });
}

export function planLaunch(site: Site, settings: PluginSettings, needs: Needs, inspectPort?: number): Launch {
  const required = requiredRuntime(settings, needs);
  const runtime = required ?? HOST_RUNTIME;
  const heapCap = `--max-old-space-size=${settings.maxMemoryMb}`;
  const find = { deno: () => findDeno(site.projectRoot, site.denoPath), node: findNode };
  const command = required ? find[required]() : process.execPath;
  const args = [
    ...(runtime === "deno" ? [...denoArguments(site, settings, needs), `--v8-flags=${heapCap}`] : [heapCap]),
    ...(inspectPort === undefined ? [] : [`--inspect=127.0.0.1:${inspectPort}`]),
    site.program.main,
  ];
  const env = denoEnvironment(settings);
  const { denoFiles = {} } = needs;
  const key = JSON.stringify([command, args, env, needs.denoFiles && digest(JSON.stringify(denoFiles))]);
  const plain = { key, runtime, command, args, env, cwd: site.projectRoot, denoFiles };
  const { preload } = needs;
  if (!preload) return plain;
  return { ...plain, plain, key: key + JSON.stringify(preload), args: [...args, ...preload.urls] };
}

/** For one process that is about to start. */
export function argumentsFor({ runtime, args, cwd, denoFiles }: Launch): string[] {
  return runtime === "deno" ? args.toSpliced(1, 0, ...fileFlags(cwd, denoFiles)) : args;
}

/** The same launch, but Deno asks the servers again for what it has cached. */
export function refetching(launch: Launch): Launch {
  return {
    ...launch,
    plain: undefined,
    key: `${launch.key} refetching`,
    args: launch.args.toSpliced(1, 0, "--reload"),
  };
}

/** The host's own environment, without the token that guards it. */
export function environmentFor({ env }: Launch): NodeJS.ProcessEnv {
  const { TOOLBAY_TOKEN: _token, ...inherited } = process.env;
  return { ...inherited, DENO_NO_UPDATE_CHECK: "1", ...env };
}

/** Undefined if either will do. */
function requiredRuntime({ runtime, restriction }: PluginSettings, needs: Needs): Runtime | undefined {
  const [remoteImport] = needs.remoteImports;
  const denoOnly = restriction
    ? "has permissions, which only Deno enforces"
    : remoteImport && `imports ${remoteImport}`;
  if (runtime === "auto") return denoOnly || needs.usesDenoGlobal ? "deno" : undefined;
  if (runtime === "deno" || !denoOnly) return runtime;
  throw new ToolbayError({
    code: "CONFIG_INVALID",
    message: `The config runs this plugin on Node, but it ${denoOnly}`,
    hint: 'Remove its "runtime" from the config, or set it to "deno".',
  });
}
