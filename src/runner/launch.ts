import process from "node:process";
import { ToolbayError } from "../api/fault.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import { DEFAULT_MEMORY_MB } from "../config/schema.ts";
import { denoArguments } from "./deno.ts";
import { findDeno, findNode, HOST_RUNTIME, type Runtime } from "./executables.ts";
import type { Program } from "./program.ts";

/** What a plugin's code asks of its process. */
export interface Needs {
  usesDenoGlobal: boolean;
  remoteImports: string[];
  packageRoots: string[];
  denoLock?: string;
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
}

/** The launch of a plugin that asks for nothing special. */
export function standardLaunch(site: Site): Launch {
  const settings: PluginSettings = { options: {}, env: {}, runtime: "auto", maxMemoryMb: DEFAULT_MEMORY_MB };
  return planLaunch(site, settings, { usesDenoGlobal: false, remoteImports: [], packageRoots: [] });
}

export function planLaunch(site: Site, settings: PluginSettings, needs: Needs, inspectPort?: number): Launch {
  const runtime = chooseRuntime(settings, needs);
  const heapCap = `--max-old-space-size=${settings.maxMemoryMb}`;
  const command = runtime === "deno" ? findDeno(site.projectRoot, site.denoPath) : findNode();
  const args = [
    ...(runtime === "deno" ? [...denoArguments(site, settings, needs), `--v8-flags=${heapCap}`] : [heapCap]),
    ...(inspectPort === undefined ? [] : [`--inspect=127.0.0.1:${inspectPort}`]),
    site.program.main,
  ];
  const { env } = settings;
  return { key: JSON.stringify([command, args, env]), runtime, command, args, env, cwd: site.projectRoot };
}

/** The host's own environment, without the token that guards it. */
export function environmentFor({ env }: Launch): NodeJS.ProcessEnv {
  const { TOOLBAY_TOKEN: _token, ...inherited } = process.env;
  return { ...inherited, DENO_NO_UPDATE_CHECK: "1", ...env };
}

function chooseRuntime({ runtime, restriction }: PluginSettings, needs: Needs): Runtime {
  const [remoteImport] = needs.remoteImports;
  const denoOnly = restriction
    ? "has permissions, which only Deno enforces"
    : remoteImport && `imports ${remoteImport}`;
  if (runtime === "auto") return denoOnly || needs.usesDenoGlobal ? "deno" : HOST_RUNTIME;
  if (runtime === "deno" || !denoOnly) return runtime;
  throw new ToolbayError({
    code: "CONFIG_INVALID",
    message: `The config runs this plugin on Node, but it ${denoOnly}`,
    hint: 'Remove its "runtime" from the config, or set it to "deno".',
  });
}
