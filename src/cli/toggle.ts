import { ToolbayError } from "../api/fault.ts";
import { type Switch, setEnabled } from "../config/edit.ts";
import { matcher } from "../config/globs.ts";
import { findProjectRoot } from "../config/paths.ts";
import { readConfig } from "../config/read.ts";
import { didYouMean } from "../config/suggest.ts";
import { pluginFiles } from "../loader/discover.ts";
import { EXIT, print, printError } from "./output.ts";
import { writing } from "./scaffold/project-files.ts";

interface ToggleOptions {
  project?: string;
  tool?: boolean;
  group?: boolean;
  local?: boolean;
}

/** `enable` and `disable`. They run no plugin code: the plugin in question may be the one not to trust. */
export function toggle(name: string, enabled: boolean, options: ToggleOptions): number {
  if (name === "") {
    throw new ToolbayError({
      code: "USAGE",
      message: "The name is empty",
      hint: "Name a plugin, tool or group.",
    });
  }
  const projectRoot = findProjectRoot(options.project);
  const list = options.tool ? "disabledTools" : options.group ? "disabledGroups" : undefined;
  const target: Switch = list ? { list, name } : { plugin: requirePlugin(projectRoot, name) };
  const file = writing(projectRoot, "config", () =>
    setEnabled(projectRoot, target, enabled, options.local ?? false),
  );

  const glob =
    list && enabled ? readConfig(projectRoot)[list].find((each) => matcher([each])(name)) : undefined;
  if (glob !== undefined) {
    printError(
      `${name} is still disabled, by "${glob}" under "${list}" in ${file}. Narrow or remove that pattern.`,
    );
    return EXIT.failed;
  }
  print(`${enabled ? "Enabled" : "Disabled"} ${name} in ${file}`);
  return EXIT.ok;
}

function requirePlugin(projectRoot: string, id: string): string {
  const files = pluginFiles(projectRoot, readConfig(projectRoot));
  if (files.has(id) || files.has(id.normalize("NFD"))) return id;
  throw new ToolbayError({
    code: "USAGE",
    message: `No plugin has the id "${id}"`,
    hint: `${didYouMean(id, files.keys()) ?? "An id is a file's name without its extension."} For a tool add --tool, and for a group --group.`,
  });
}
