import { Buffer } from "node:buffer";
import { relative } from "node:path";
import process from "node:process";
import { ToolbayError } from "../api/fault.ts";
import { isInside, resolvePath } from "../config/paths.ts";
import type { PluginSettings } from "../config/plugin-settings.ts";
import type { Grant } from "../config/schema.ts";
import type { Needs, Site } from "./launch.ts";

/** The hosts that Deno lets any program import from. Naming a list replaces them, so they are named again. */
const MODULE_HOSTS = [
  "deno.land:443",
  "esm.sh:443",
  "raw.esm.sh:443",
  "cdn.jsdelivr.net:443",
  "raw.githubusercontent.com:443",
  "gist.githubusercontent.com:443",
];
/** Stands for an empty list of hosts, since without the flag Deno would allow its own. */
const NO_HOST = "none.invalid";

export function denoArguments(site: Site, settings: PluginSettings, needs: Needs): string[] {
  const importMap = needs.importMap && Buffer.from(needs.importMap).toString("base64");
  return [
    "run",
    "--quiet",
    "--no-prompt",
    // Every save is new code, which would only fill this cache.
    "--no-code-cache",
    // Beside a package.json, "manual" would refuse an `npm:` import that is not installed.
    `--node-modules-dir=${needs.remoteImports.length > 0 ? "none" : "manual"}`,
    ...(importMap ? [`--import-map=data:application/json;base64,${importMap}`] : []),
    ...permissionFlags(site, settings, needs),
  ];
}

/** Deno starts no program from a `run` list while a variable could load other code into that program. */
export function denoEnvironment({ env, restriction }: PluginSettings): Record<string, string> {
  if (!Array.isArray(restriction?.permissions.run)) return env;
  const names = Object.keys(process.env).filter((name) => /^(DY)?LD_/.test(name));
  return { ...Object.fromEntries(names.map((name) => [name, ""])), ...env };
}

function permissionFlags({ projectRoot, program }: Site, settings: PluginSettings, needs: Needs): string[] {
  if (!settings.restriction) return ["--allow-all"];
  const { permissions, privateDirs } = settings.restriction;
  const { read, write, net, env, run } = permissions;
  // Relative to the working directory, so that a comma in the project's own path does no harm.
  const spell = (path: string): string => relative(projectRoot, path) || ".";
  // Deno lets the more specific of two rules win, so a grant inside a private folder would open it.
  const isOpen = (path: string): boolean => !privateDirs.some((dir) => isInside(dir, path));
  const paths = (grant: Grant, always: string[] = []): Grant =>
    grant === true ||
    [...always, ...(grant || []).map((path) => resolvePath(projectRoot, path))].filter(isOpen).map(spell);
  return [
    flag("allow-read", paths(read, [program.dir, ...needs.packageRoots])),
    flag("allow-write", paths(write)),
    flag("allow-net", net),
    flag("allow-import", net === true || importHosts(net || [], settings, needs)),
    flag("allow-env", env),
    flag("allow-run", run),
    flag("deny-read", privateDirs.map(spell)),
    flag("deny-write", privateDirs.map(spell)),
  ].flat();
}

/** An import is a request like any other, so the public hosts are open only to a plugin that needs them. */
function importHosts(net: string[], { env }: PluginSettings, { remoteImports }: Needs): string[] {
  const granted = net.filter((host) => !host.startsWith("unix:"));
  if (remoteImports.every((specifier) => specifier.startsWith("npm:"))) return [NO_HOST, ...granted];
  const jsr = new URL(env.JSR_URL || process.env.JSR_URL || "https://jsr.io");
  return [jsr.host, ...MODULE_HOSTS, ...granted];
}

/** An empty list must give no flag at all: a bare one grants everything. */
function flag(name: string, grant: Grant): string[] {
  if (grant === true) return [`--${name}`];
  if (grant === false || grant.length === 0) return [];
  // The escape that Deno documents, a doubled comma, stops Deno 2.9 from starting.
  const ambiguous = grant.find((value) => value.includes(","));
  if (ambiguous === undefined) return [`--${name}=${grant.join(",")}`];
  throw new ToolbayError({
    code: "CONFIG_INVALID",
    message: `Deno cannot take "${ambiguous}" as a permission, because it has a comma`,
    hint: "Give each grant a string of its own. If the comma is part of a path, rename it or grant the folder above.",
  });
}
