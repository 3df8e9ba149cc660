/** What the commands that write into a project have in common. */
import { messageOf, ToolbayError } from "../../api/fault.ts";
import { CONFIG_FILE, displayPath } from "../../config/paths.ts";
import { ownPluginDirs, pluginDirs } from "../../config/plugin-settings.ts";
import type { Config } from "../../config/schema.ts";

/** The first plugin folder in the project, or else the first of all. */
export function mainPluginDir(root: string, config: Config): string {
  const dir = ownPluginDirs(root, config)[0] ?? pluginDirs(root, config)[0];
  if (dir) return dir;
  throw new ToolbayError({
    code: "CONFIG_INVALID",
    message: '"pluginDirs" names no folder',
    hint: 'Add one, such as "plugins".',
    location: { file: CONFIG_FILE },
  });
}

/** Turns a refusal by the file system into a message. */
export function writing<Value>(root: string, path: string, write: () => Value): Value {
  try {
    return write();
  } catch (error) {
    if (error instanceof ToolbayError) throw error;
    throw new ToolbayError({
      code: "FILE_UNREADABLE",
      message: `Cannot write to ${displayPath(root, path)}: ${messageOf(error)}`,
      hint: "Check the folder's permissions, and that the disk has room.",
    });
  }
}
