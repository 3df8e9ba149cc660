import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "./schema.ts";

/** Whether a missing editor is news. Someone with no Unity project is not told to go and open one. */
export function expectsEditor(projectRoot: string, { editor }: Config): boolean {
  if (editor.kind !== "auto" || editor.projectPath !== ".") return true;
  return ["Assets", "ProjectSettings"].every((dir) => existsSync(join(projectRoot, dir)));
}
