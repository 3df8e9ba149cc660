import { readdirSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { ToolbayError } from "../api/fault.ts";
import { displayPath } from "../config/paths.ts";
import { isEnabled, ownPluginDirs } from "../config/plugin-settings.ts";
import type { Config } from "../config/schema.ts";

const TEST_FILE = /[._]test\.m?[jt]s$/;

/** The tests among the given files and folders, or else the project's. There is at least one. */
export function findTests(given: string[], root: string, config: Config): string[] {
  const files = given.length > 0 ? given.flatMap(testsAt) : projectTests(root, config);
  if (files.length > 0) return [...new Set(files)];
  const hint = "A test is a file named like greet.test.ts. toolbay new NAME writes one.";
  throw new ToolbayError({ code: "USAGE", message: "There are no tests to run", hint });
}

/** The tests in the project's own plugin folders. Off means off, so a disabled plugin's are left out. */
function projectTests(root: string, config: Config): string[] {
  return ownPluginDirs(root, config).flatMap((dir) =>
    testsBelow(dir).filter((file) => {
      const [name = ""] = relative(dir, file).split(sep);
      const id = name.replace(TEST_FILE, "");
      if (isEnabled(config, id)) return true;
      console.error(
        `Skipped ${displayPath(root, file)}: the plugin "${id}" is disabled. Name the file to run it.`,
      );
      return false;
    }),
  );
}

function testsAt(given: string): string[] {
  const path = resolve(given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new ToolbayError({ code: "USAGE", message: `${given} does not exist` });
  if (stats.isDirectory()) return testsBelow(path);
  if (TEST_FILE.test(path)) return [path];
  // Node would report a file with no tests in it as one that passed.
  const hint = "A test's name ends in .test.ts or _test.ts, or the same with .js, .mts or .mjs.";
  throw new ToolbayError({ code: "USAGE", message: `${given} is not a test`, hint });
}

function testsBelow(dir: string): string[] {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      const path = join(dir, entry.name);
      return entry.isDirectory() ? testsBelow(path) : TEST_FILE.test(entry.name) ? [path] : [];
    })
    .sort();
}
