import { existsSync } from "node:fs";
import type { Fault } from "../api/fault.ts";
import { denial } from "../config/grants.ts";
import { digest } from "../config/inputs.ts";
import { displayPath, resolvePath } from "../config/paths.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import type { Grant, Permissions } from "../config/schema.ts";
import { statePath, writeStateFile } from "../config/state-dir.ts";
import type { Needs, Site } from "./launch.ts";

/** The hosts that Deno lets any program import from. Naming a list replaces them, so they are named again. */
const MODULE_HOSTS = ["jsr.io:443", "deno.land:443", "esm.sh:443", "cdn.jsdelivr.net:443"];

export function denoArguments(site: Site, { restriction }: PluginSettings, needs: Needs): string[] {
  return [
    "run",
    "--quiet",
    "--no-prompt",
    // The loader has applied the import map, and a config would make Deno write a lock file beside it.
    "--no-config",
    // Every save is new code, which would only fill this cache.
    "--no-code-cache",
    // Beside a package.json, "manual" would refuse an `npm:` import that is not installed.
    `--node-modules-dir=${needs.remoteImports.length > 0 ? "none" : "manual"}`,
    needs.denoLock === undefined ? "--no-lock" : `--lock=${copyLock(site.projectRoot, needs.denoLock)}`,
    ...(restriction ? permissionFlags(site, restriction, needs) : ["--allow-all"]),
  ];
}

/** Deno rewrites the lock file that it is given, so it gets a copy. */
function copyLock(projectRoot: string, text: string): string {
  const name = `locks/${digest(text)}.lock`;
  if (!existsSync(statePath(projectRoot, name))) writeStateFile(projectRoot, name, text);
  return statePath(projectRoot, name);
}

function permissionFlags(
  { projectRoot, program }: Site,
  { permissions, privateDirs }: NonNullable<PluginSettings["restriction"]>,
  { packageRoots }: Needs,
): string[] {
  const { read, write, net, env, run } = permissions;
  const toPath = (path: string): string => resolvePath(projectRoot, path);
  const widen = (grant: Grant, always: string[], each = (value: string): string => value): Grant =>
    grant === true || [...always, ...(grant || []).map(each)];
  return [
    flag("allow-read", widen(read, [program.dir, ...packageRoots], toPath)),
    flag("allow-write", widen(write, [], toPath)),
    flag("allow-net", net),
    flag("allow-import", widen(net, MODULE_HOSTS)),
    flag("allow-env", env),
    flag("allow-run", run),
    flag("deny-read", privateDirs),
    flag("deny-write", privateDirs),
  ].flat();
}

/** An empty list must give no flag at all: a bare one grants everything. */
function flag(name: string, grant: Grant): string[] {
  if (grant === true) return [`--${name}`];
  if (grant === false || grant.length === 0) return [];
  return [`--${name}=${grant.map((value) => value.replaceAll(",", ",,")).join(",")}`];
}

const NOT_CAPABLE =
  /Requires (read|write|net|env|run|import) access(?: to (?:"([^"]*)"|<[^>]*>))?(, run again with .*)?/;

/** Rewrites Deno's advice about flags as the config line that would allow the access. */
export function explainDenial(projectRoot: string, id: string, fault: Fault): Fault {
  const [whole, access, target, advice = ""] = NOT_CAPABLE.exec(fault.message) ?? [];
  if (whole === undefined) return fault;
  const permission = (access === "import" ? "net" : access) as keyof Permissions;
  const isPath = permission === "read" || permission === "write";
  const value = target === undefined || (isPath ? displayPath(projectRoot, target) : target);
  return { ...fault, ...denial(id, permission, value, fault.message.replace(advice, "")) };
}
