import { join } from "node:path";
import type { Fault } from "../api/fault.ts";
import { matcher } from "./globs.ts";
import { resolvePath } from "./paths.ts";
import type { Config, Grant, Permissions } from "./schema.ts";
import { statePath } from "./state-dir.ts";

export function allows(grant: Grant, name: string): boolean {
  return typeof grant === "boolean" ? grant : matcher(grant)(name);
}

/** Folders that hold tokens and other plugins' results. No grant opens them to a restricted plugin. */
export function privateDirs(projectRoot: string, config: Config): string[] {
  const unityProject = resolvePath(projectRoot, config.editor.projectPath);
  return [statePath(projectRoot), join(unityProject, "Library", "Pipeline")];
}

/** A refusal, with the config line that would allow it. */
export function denial(
  id: string,
  permission: keyof Permissions,
  value: string | true,
  message: string,
): Fault {
  const grant = `"${permission}": ${value === true ? value : `[${JSON.stringify(value)}]`}`;
  const line = `"plugins": { ${JSON.stringify(id)}: { "permissions": { ${grant} } } }`;
  return { code: "PERMISSION_DENIED", message, hint: `To allow it, add to config/toolbay.json: ${line}` };
}
