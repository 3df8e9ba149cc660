/** Deno's errors, retold in terms of the plugin and its config. */
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import type { Fault } from "../api/fault.ts";
import { denial } from "../config/grants.ts";
import { displayPath, isInside } from "../config/paths.ts";
import type { BundlePosition } from "../plugin-process/messages.ts";

const NOT_CAPABLE = /Requires (\w+) access(?: to "(.*)"| to (<\w+>))?(, run again with the \S+ flag)/;
const GRANTED_BY = {
  read: "read",
  write: "write",
  net: "net",
  import: "net",
  env: "env",
  run: "run",
} as const;
/** Deno keeps these paths from the plugin, even in an error. */
const HIDDEN_PATHS: Record<string, string> = { "<CWD>": ".", "<TMP>": tmpdir() };

/** Rewrites Deno's advice about flags as the config line that would allow the access. */
export function explainDenial(projectRoot: string, id: string, privateDirs: string[], fault: Fault): Fault {
  const [, access, named, hidden = "", advice = ""] = NOT_CAPABLE.exec(fault.message) ?? [];
  if (access === undefined) return fault;
  const message = fault.message.replace(advice, "");
  const ungrantable = (what: string): Fault => ({
    ...fault,
    code: "PERMISSION_DENIED",
    message,
    hint: `No grant gives ${what}. Only a plugin without "permissions" in config/toolbay.json has that.`,
  });
  if (!Object.hasOwn(GRANTED_BY, access)) return ungrantable(`${access} access`);

  const permission = GRANTED_BY[access as keyof typeof GRANTED_BY];
  const target = named ?? HIDDEN_PATHS[hidden];
  if (target === undefined || (permission !== "read" && permission !== "write"))
    return { ...fault, ...denial(id, permission, target ?? true, message) };
  const closed = privateDirs.find((dir) => isInside(dir, resolve(projectRoot, target)));
  if (closed) return ungrantable(`access to ${displayPath(projectRoot, closed)}`);
  return { ...fault, ...denial(id, permission, displayPath(projectRoot, target), message) };
}

/** Deno names the package or URL that failed, which may lie far below the one that the plugin asked for. */
export function explainImport(
  { code, remoteImports }: { code: string; remoteImports: string[] },
  position: BundlePosition | undefined,
  fault: Fault,
): Fault {
  if (fault.code !== "LOAD_FAILED") return fault;
  const rest = position && code.split("\n")[position[0] - 1]?.slice(position[1] - 1);
  const suspects = remoteImports.filter((specifier) =>
    rest === undefined ? /https?:\/\//.test(fault.message) : rest.startsWith(JSON.stringify(specifier)),
  );
  if (suspects.length === 0) return fault;
  return {
    ...fault,
    code: "IMPORT_FAILED",
    message: `Could not import ${suspects.join(" or ")}: ${fault.message}`,
    hint: "Check the specifier and the network. A later call or list tries again.",
  };
}

export function slowImport(remoteImports: string[]): Fault {
  return {
    code: "IMPORT_FAILED",
    message: `Importing ${remoteImports.join(" or ")} timed out`,
    hint: 'Check the network, or raise "loadTimeoutMs" in the config. A later call or list tries again.',
  };
}

/** Deno remembers a 404 for a quarter of an hour, so this fault may be out of date. */
export function mayBeCached({ code, message }: Fault): boolean {
  return code === "IMPORT_FAILED" && /not found/i.test(message);
}
